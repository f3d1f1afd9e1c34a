#include "models/polynomial/problem.hpp"

#include <algorithm>
#include <cmath>

#include "curve/newton_basis.hpp"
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

}  // namespace fastcurve::core
