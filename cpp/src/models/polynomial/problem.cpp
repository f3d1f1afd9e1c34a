#include "models/polynomial/problem.hpp"

#include <algorithm>
#include <cmath>

#include "curve/newton_basis.hpp"
#include "inference/criterion.hpp"
#include "linalg/qr.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

/// The summary's nodes that are not among `through`, weighted as if those had been chosen first.
Points remaining_nodes(const Summary& summary, const std::vector<Point>& through) {
  std::vector<Wide> weights;
  Points candidates;
  for (std::size_t i = 0; i < summary.nodes.size(); ++i) {
    const double x = summary.nodes.x[i];
    Wide product = 1.0;
    for (const Point& point : through) product *= Wide(x) - point.x;
    if (product == 0.0) continue;
    candidates.push_back(x, 0.0, 0.0);
    weights.push_back(product * product * summary.nodes.w[i]);
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const auto share =
        static_cast<double>(weights[i] / *std::max_element(weights.begin(), weights.end()));
    candidates.w[i] = std::max(share, power_of_two(-kMaxExponent));
  }
  return candidates;
}

WideVector interpolate(const Problem& problem, const std::vector<Point>& through) {
  const WideMatrix lower = values_at(problem.basis, problem.nodes);
  WideVector coef(through.size());
  for (Eigen::Index i = 0; i < coef.size(); ++i) {
    Wide rest = through[i].y;
    for (Eigen::Index k = 0; k < i; ++k) rest.add_product(-lower(i, k), coef[k]);
    coef[i] = rest / lower(i, i);
  }
  return coef;
}

}  // namespace

std::vector<Point> distinct(std::vector<Point> through) {
  for (const auto& [x, y] : through) {
    if (!std::isfinite(x) || !std::isfinite(y))
      refuse("through must hold finite points, got (", x, ", ", y, ")");
  }
  // The curve is exact at its first node. Nearest zero, that also makes the constant exact.
  std::sort(through.begin(), through.end(), [](const Point& a, const Point& b) {
    return std::pair(std::abs(a.x), a.x) < std::pair(std::abs(b.x), b.x);
  });
  const auto repeats = [](const Point& a, const Point& b) {
    if (a.x == b.x && a.y != b.y)
      refuse("through gives one x two values of y, ", a.y, " and ", b.y);
    return a.x == b.x;
  };
  through.erase(std::unique(through.begin(), through.end(), repeats), through.end());
  return through;
}

Problem constrain(const Summary& summary, const std::vector<Point>& through, int degree) {
  if (through.empty()) {
    return {summary.nodes.x, summary.basis, {}, summary.A, summary.solution, summary.rss};
  }
  const auto count = static_cast<int>(through.size());
  Problem problem;
  for (const Point& point : through) problem.nodes.push_back(point.x);
  if (count <= degree) {
    const Points more = leja_points(remaining_nodes(summary, through), degree + 1 - count);
    problem.nodes.insert(problem.nodes.end(), more.x.begin(), more.x.end());
  }
  problem.basis = newton_basis(problem.nodes);
  problem.fixed = interpolate(problem, through);

  const WideMatrix change = summary.express(problem.basis);
  const WideMatrix free = change.rightCols(change.cols() - count);
  const WideVector forced = product(change.leftCols(count), problem.fixed);
  problem.A = congruent(summary.A, free);
  if (free.cols() > 0) {
    const WideVector miss = summary.solution - forced;
    const WideVector T = product(free.transpose(), product(summary.A, miss));
    problem.solution = solve_normal(problem.A, T, kFullRefinement).x;
  }
  problem.rss = summary.squares(forced + product(free, problem.solution));
  return problem;
}

void choose_degree(Problem& problem, const Summary& summary, const Wide& total_squares) {
  // The basis is nested, so with A = R^T R, dropping coefficient k adds (R solution)_k^2 to rss.
  const WideMatrix R = cholesky(problem.A);
  const WideVector z = product(R, problem.solution);
  const Eigen::Index fixed = problem.fixed.size();
  const Wide level = summary.solution[0];  // a typical y
  const Wide floor = rss_floor(total_squares + summary.A(0, 0) * level * level, total_squares);

  Eigen::Index best = -1;
  double best_score = HUGE_VAL;
  Wide rss = problem.rss;
  for (Eigen::Index free = z.size(); free >= (fixed > 0 ? 0 : 1); --free) {
    if (free < z.size()) rss.add_product(z[free], z[free]);
    const double score =
        information_criterion(std::max(rss, floor), summary.n, static_cast<double>(free));
    if (score <= best_score) {
      best = free;
      best_score = score;
      problem.rss = rss;
    }
  }

  problem.solution = z.head(best);
  for (Eigen::Index k = best - 1; k >= 0; --k) {
    problem.solution[k] /= R(k, k);
    for (Eigen::Index i = 0; i < k; ++i)
      problem.solution[i].add_product(-R(i, k), problem.solution[k]);
  }
  problem.A.conservativeResize(best, best);
  problem.nodes.resize(fixed + best);
  problem.basis.nodes.resize(fixed + best - 1);
  problem.basis.scales.resize(fixed + best - 1);
}

}  // namespace fastcurve::core
