#include "models/polynomial/degree.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/criterion.hpp"
#include "inference/fine_noise.hpp"
#include "inference/residual_noise.hpp"
#include "linalg/finite.hpp"

namespace fastcurve::core {
namespace {

// What even the highest degree misses of the signal looks like correlated noise. So the residuals
// are believed only up to this many times the noise of the finest scales.
constexpr double kMostAboveFineNoise = 3.0;
// Between the points, a curve may leave the range of y by this share of it without evidence.
constexpr double kFreeSwing = 0.25;
constexpr double kSwingErrors = 3.0;
constexpr int kProbesPerGap = 8;

/// The nested fits. With A = R^T R, dropping free coefficient k adds z_k^2 to rss.
class Nested {
 public:
  Nested(const Problem& problem, Interval domain)
      : problem_(problem),
        domain_(domain),
        R_(cholesky(problem.A)),
        z(product(R_, problem.solution)) {}

  /// The b with R b = `right`, for as many free coefficients as that has.
  WideVector solve(WideVector right) const {
    for (Eigen::Index k = right.size() - 1; k >= 0; --k) {
      right[k] /= R_(k, k);
      for (Eigen::Index i = 0; i < k; ++i) right[i].add_product(-R_(i, k), right[k]);
    }
    return right;
  }

  /// The values of the fit with this many free coefficients.
  std::vector<double> fit_at(Eigen::Index free, const std::vector<double>& x) const {
    return values(problem_.fixed, solve(z.head(free)), x);
  }

  /// Those of the k-th orthonormal polynomial, times `factor`.
  std::vector<double> term_at(Eigen::Index k, const Wide& factor,
                              const std::vector<double>& x) const {
    WideVector unit(k + 1);
    unit[k] = factor;
    return values(WideVector(problem_.fixed.size()), solve(unit), x);
  }

 private:
  std::vector<double> values(const WideVector& fixed, const WideVector& free,
                             const std::vector<double>& x) const {
    std::vector<double> coef = to_doubles(fixed);
    for (const double value : to_doubles(free)) coef.push_back(value);
    coef.resize(problem_.basis.size());
    std::vector<double> out(x.size(), HUGE_VAL);
    if (!all_finite(coef.data(), coef.size())) return out;
    Polynomial(problem_.basis, std::move(coef), domain_)
        .evaluate_tile(x.data(), x.size(), out.data());
    return out;
  }

  const Problem& problem_;
  Interval domain_;
  WideMatrix R_;

 public:
  const WideVector z;
};

/// The variance of each z_k under the noise found, over the textbook's; at least 1.
std::vector<double> term_inflations(const Nested& nested, const Summary& summary,
                                    const ResidualCells* residuals, NoiseMode mode) {
  const auto terms = static_cast<std::size_t>(nested.z.size());
  std::vector<double> inflations(terms, 1.0);
  const auto edf = static_cast<double>(summary.solution.size());
  const auto noise = residuals != nullptr
                         ? ResidualNoise::find(*residuals, edf, mode, summary.weighting)
                         : std::nullopt;
  if (!noise || terms == 0) return inflations;

  double most = HUGE_VAL;
  if (mode == NoiseMode::automatic && noise->model().correlation > 0.0) {
    Points means;
    double squares = 0.0;
    for (const ResidualCell& cell : residuals->cells) {
      means.push_back(cell.x, cell.sum / cell.weight, cell.weight);
      squares += cell.squares;
    }
    Data data({means.x.data(), means.size()}, {means.y.data(), means.size()});
    data.weighting = Weighting::weights;
    data.w = {means.w.data(), means.size()};
    const FineNoise fine = read_noise(Rows(data), mode);
    most = kMostAboveFineNoise * static_cast<double>(fine.variance) *
           fine.inflation(static_cast<double>(means.size())) *
           (static_cast<double>(summary.n) - edf) / squares;
  }
  const Wide unit = sqrt(summary.A(0, 0));
  const auto values = [&](std::size_t k, const double* x, std::size_t n, double* out) {
    const std::vector<double> term = nested.term_at(static_cast<Eigen::Index>(k), unit, {x, x + n});
    std::copy(term.begin(), term.end(), out);
  };
  const auto [found, textbook] = noise->sandwich({-HUGE_VAL, HUGE_VAL}, terms, values);
  for (std::size_t k = 0; k < terms; ++k) {
    const double ratio = std::min(found[k * (terms + 1)] / textbook[k * (terms + 1)], most);
    if (ratio > 1.0 && ratio < HUGE_VAL) inflations[k] = ratio;
  }
  return inflations;
}

/// Tells the fits that swing far outside the data between its points, on no good evidence.
class SwingTest {
 public:
  SwingTest(const Nested& nested, const Problem& problem, const Summary& summary)
      : nested_(nested), summary_(summary), rss_(problem.rss) {
    // The nodes are points of the data that are spread over it, where the fullest fit is close to
    // y.
    std::vector<double> nodes = problem.nodes;
    const std::vector<double> y = nested.fit_at(nested.z.size(), nodes);
    const auto [lowest, highest] = std::minmax_element(y.begin(), y.end());
    margin_ = kFreeSwing * *highest - kFreeSwing * *lowest;
    range_ = {*lowest - margin_, *highest + margin_};
    nodes.insert(nodes.end(), {summary.domain.lower, summary.domain.upper});
    for (double& node : nodes) node = std::clamp(node, summary.domain.lower, summary.domain.upper);
    std::sort(nodes.begin(), nodes.end());
    for (std::size_t i = 0; i + 1 < nodes.size(); ++i) {
      for (int k = 0; k < kProbesPerGap; ++k) {
        const double share = static_cast<double>(k) / kProbesPerGap;
        probes_.push_back(nodes[i] * (1.0 - share) + nodes[i + 1] * share);
      }
    }
    probes_.push_back(nodes.back());
  }

  bool swings(Eigen::Index free) const {
    const std::vector<double> values = nested_.fit_at(free, probes_);
    std::vector<double> x;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!(values[i] >= range_.lower && values[i] <= range_.upper)) x.push_back(probes_[i]);
    }
    if (x.empty()) return false;

    // It may go there if the data pin it down as they do at their own x, or if neither the noise
    // nor the next term could move it much.
    const Eigen::Index spare = nested_.z.size() - free;
    const Wide weight = summary_.A(0, 0) / static_cast<double>(summary_.n);
    Wide misfit;
    for (Eigen::Index k = free; k < free + spare; ++k)
      misfit.add_product(nested_.z[k], nested_.z[k]);
    const Wide variance = spare == 0
                              ? Wide()
                              : std::max(misfit / static_cast<double>(spare),
                                         (rss_ + misfit) / static_cast<double>(summary_.n - free));
    const auto deviation = static_cast<double>(sqrt(variance / weight));
    std::vector<double> leverage(x.size());
    std::vector<double> with_next(x.size());
    for (Eigen::Index k = 0; k < free + std::min<Eigen::Index>(spare, 1); ++k) {
      const std::vector<double> term = nested_.term_at(k, sqrt(weight), x);
      for (std::size_t i = 0; i < x.size(); ++i) with_next[i] += term[i] * term[i];
      if (k + 1 == free) leverage = with_next;
    }
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool certain =
          spare > 0 && kSwingErrors * deviation * std::sqrt(with_next[i]) <= margin_;
      if (!(leverage[i] <= 1.0 || certain)) return true;
    }
    return false;
  }

 private:
  const Nested& nested_;
  const Summary& summary_;
  Wide rss_;
  Interval range_;
  double margin_;
  std::vector<double> probes_;
};

}  // namespace

void choose_degree(Problem& problem, const Summary& summary, const Wide& total_squares,
                   const ResidualCells* residuals, NoiseMode mode) {
  const Nested nested(problem, summary.domain);
  const WideVector& z = nested.z;
  const Eigen::Index fixed = problem.fixed.size();
  const Eigen::Index fewest = fixed > 0 ? 0 : 1;
  const Wide level = summary.solution[0];  // a typical y
  const Wide floor = rss_floor(total_squares + summary.A(0, 0) * level * level, total_squares);
  const std::vector<double> inflations = term_inflations(nested, summary, residuals, mode);

  std::vector<std::pair<double, Eigen::Index>> scores;
  Wide judged = problem.rss;
  for (Eigen::Index free = z.size(); free >= fewest; --free) {
    if (free < z.size()) judged.add_product(z[free], z[free] / inflations[free]);
    scores.emplace_back(
        information_criterion(std::max(judged, floor), summary.n, static_cast<double>(free)), free);
  }
  std::sort(scores.begin(), scores.end());
  Eigen::Index best = scores.front().second;
  if (fixed + best > 2) {
    const SwingTest test(nested, problem, summary);
    const auto is_calm = [&](const auto& score) {
      return score.second == fewest || fixed + score.second <= 2 || !test.swings(score.second);
    };
    best = std::find_if(scores.begin(), scores.end(), is_calm)->second;
  }

  for (Eigen::Index k = z.size() - 1; k >= best; --k) problem.rss.add_product(z[k], z[k]);
  problem.solution = nested.solve(z.head(best));
  problem.A.conservativeResize(best, best);
  problem.nodes.resize(fixed + best);
  problem.basis.nodes.resize(fixed + best - 1);
  problem.basis.scales.resize(fixed + best - 1);
}

}  // namespace fastcurve::core
