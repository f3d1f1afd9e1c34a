#include "inference/with_noise.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "inference/length.hpp"
#include "inference/level.hpp"
#include "inference/residual_noise.hpp"
#include "inference/residual_pass.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

constexpr double kLeastResidualCells = 256.0;
constexpr double kMostResidualCells = 65536.0;
constexpr double kResidualCellsPerFreedom = 8.0;

using Square = Eigen::MatrixXd;

/// U with U^T U the found covariance where the textbook's is the identity. What the cells cannot
/// resolve, or a penalty alone determines, is inflated as the rest is on average.
std::vector<double> mixing_for(const ResidualNoise::Sandwich& sandwich, Eigen::Index width) {
  constexpr double kUnresolved = 1e-6;
  Square found = Eigen::Map<const Square>(sandwich.found.data(), width, width);
  Square textbook = Eigen::Map<const Square>(sandwich.textbook.data(), width, width);
  found.diagonal().array() += kUnresolved * found.trace();
  textbook.diagonal().array() += kUnresolved * textbook.trace();
  // The components are all but orthonormal, so that a triangular root does as well as any.
  const Eigen::LLT<Square> root(textbook);
  const Square lower = root.matrixL().solve(Square(Eigen::LLT<Square>(found).matrixL()));
  if (!lower.allFinite()) return {};
  return {lower.data(), lower.data() + lower.size()};
}

/// Multiplies each standard error by the length of its row of `rows`, and gives the covariances the
/// rows' angles.
void turn_parameters(Uncertainty& result, const Square& rows) {
  const auto count = static_cast<std::size_t>(rows.rows());
  const std::vector<double> before = result.standard_errors;
  for (std::size_t i = 0; i < count; ++i) {
    if (rows.row(i).squaredNorm() > 0.0) result.standard_errors[i] *= rows.row(i).norm();
    for (std::size_t j = 0; j <= i && !result.covariance.empty(); ++j) {
      if (!std::isfinite(before[i]) || !std::isfinite(before[j])) continue;
      result.covariance[i * count + j] = result.covariance[j * count + i] =
          before[i] * rows.row(i).dot(rows.row(j)) * before[j];
    }
  }
}

void correct_global(Uncertainty& result, const ResidualNoise& noise) {
  const std::size_t width = result.components.size();
  const auto values = [&](std::size_t j, const double* x, std::size_t n, double* out) {
    result.components[j]->evaluate_tile(x, n, out);
  };
  const auto size = static_cast<Eigen::Index>(width);
  result.noise.mixing = mixing_for(noise.sandwich({-HUGE_VAL, HUGE_VAL}, width, values), size);
  if (result.noise.mixing.empty()) return;
  const auto count = static_cast<Eigen::Index>(result.standard_errors.size());
  const Eigen::Map<const Square> lower(result.noise.mixing.data(), size, size);
  Square rows = Square::Zero(count, size);
  for (Eigen::Index i = 0; i < count; ++i) {
    const Eigen::Map<const Eigen::RowVectorXd> row(&result.loadings[i * width], size);
    const double largest = row.cwiseAbs().maxCoeff();
    if (!(largest > 0.0 && largest < HUGE_VAL)) continue;
    const Eigen::RowVectorXd unit = (row / largest).normalized();
    for (Eigen::Index k = 0; k < size; ++k) rows(i, k) = unit.dot(lower.col(k));
  }
  turn_parameters(result, rows);
}

std::shared_ptr<const Curve> local_gain(const Uncertainty& textbook, const ResidualNoise& noise,
                                        double edf) {
  const auto errors = [&](const double* x, std::size_t n, double* out) {
    for (std::size_t at = 0; at < n; at += kLengthRun) {
      root_sum_squares(textbook.components, x + at, std::min(kLengthRun, n - at), out + at);
    }
  };
  std::vector<double> x;
  std::vector<double> gains = noise.local_inflations(edf, errors, x);
  for (double& gain : gains) gain = gain > 0.0 && gain < HUGE_VAL ? std::sqrt(gain) : 1.0;
  return held_line(x, gains);
}

/// The variances of a line fitted to one stretch, over the textbook's.
class StretchInflation {
 public:
  StretchInflation(const ResidualNoise& noise, Interval stretch) {
    const auto values = [&](std::size_t j, const double* x, std::size_t n, double* out) {
      for (std::size_t i = 0; i < n; ++i) {
        out[i] = j == 0 ? 1.0
                        : (0.5 * x[i] - 0.5 * stretch.lower) /
                              (0.5 * stretch.upper - 0.5 * stretch.lower);
      }
    };
    const auto [found, plain] = noise.sandwich(stretch, 2, values);
    centre_ = plain[1] / plain[0];
    weight_ = plain[0];
    spread_ = plain[3] - centre_ * plain[1];
    level_ = found[0];
    cross_ = found[1] - centre_ * found[0];
    slope_ = found[3] - centre_ * (found[1] + cross_);
  }

  /// Whether it spans cells enough: those of three or more have about this much spread.
  bool is_resolved() const { return spread_ > 0.03 * weight_ && level_ > 0.0 && slope_ > 0.0; }
  double of_slope() const { return slope_ / spread_; }
  /// At this share of the way along the stretch. A flat one has no slope to err.
  double of_value(double share, bool is_flat) const {
    const double a = 1.0 / weight_;
    const double b = is_flat ? 0.0 : (share - centre_) / spread_;
    return (a * a * level_ + 2.0 * a * b * cross_ + b * b * slope_) / textbook(share, is_flat);
  }
  double textbook(double share, bool is_flat) const {
    return 1.0 / weight_ + (is_flat ? 0.0 : (share - centre_) * (share - centre_) / spread_);
  }

 private:
  double centre_;
  double weight_;
  double spread_;
  double level_;
  double cross_;
  double slope_;
};

struct StretchErrors {
  double slope_gain;
  Interval variances;  // the textbook's at its two ends; NaN if the cells do not resolve them
};

/// Gives lines on stretches their own gain where the cells resolve them.
std::vector<StretchErrors> correct_stretches(Uncertainty& result, const ResidualNoise& noise) {
  // Flat stretches have levels where lines have slopes.
  const bool is_flat = !result.places.empty() && result.places[0].lower == result.places[0].upper;
  constexpr int kSteps = 4;
  const Curve& local = *result.noise.gain;
  std::vector<double> x;
  std::vector<double> gains;
  std::vector<StretchErrors> errors;
  for (std::size_t j = 0; j + 1 < result.stretches.size(); ++j) {
    const Interval stretch{result.stretches[j], result.stretches[j + 1]};
    const StretchInflation inflation(noise, stretch);
    const double rough = local(0.5 * stretch.lower + 0.5 * stretch.upper);
    const Interval ends{inflation.textbook(0.0, is_flat), inflation.textbook(1.0, is_flat)};
    errors.push_back(inflation.is_resolved() ? StretchErrors{std::sqrt(inflation.of_slope()), ends}
                                             : StretchErrors{rough, {NAN, NAN}});
    for (int k = 0; k <= kSteps; ++k) {
      const double share = static_cast<double>(k) / kSteps;
      const double at = stretch.lower * (1.0 - share) + stretch.upper * share;
      x.push_back(std::clamp(at, k == 0 ? stretch.lower : x.back(), stretch.upper));
      gains.push_back(inflation.is_resolved() ? std::sqrt(inflation.of_value(share, is_flat))
                                              : rough);
    }
  }
  if (!x.empty()) result.noise.gain = held_line(x, gains);
  return errors;
}

void correct_local(Uncertainty& result, const ResidualNoise& noise, double edf) {
  result.noise.gain = local_gain(result, noise, edf);
  const std::vector<StretchErrors> lines = correct_stretches(result, noise);
  const Curve& gain = *result.noise.gain;
  const std::size_t count = result.standard_errors.size();
  std::vector<double> factors(count, gain(0.5 * gain.domain().lower + 0.5 * gain.domain().upper));
  for (std::size_t i = 0; i < std::min(count, result.places.size()); ++i) {
    const auto [lower, upper] = result.places[i];
    const auto after = std::upper_bound(result.stretches.begin(), result.stretches.end(), lower);
    const auto j = static_cast<std::size_t>(after - result.stretches.begin()) - 1;
    if (lower < upper && j < lines.size()) {
      factors[i] = lines[j].slope_gain;
      continue;
    }
    // The step between two lines owes most to the one that is known less well.
    const bool is_step = j > 0 && j < lines.size() && lower == result.stretches[j];
    const double ratio = is_step ? lines[j - 1].variances.upper / lines[j].variances.lower : 1.0;
    const double share = ratio > 0.0 ? 1.0 / (1.0 + ratio) : 0.5;
    factors[i] = length(std::sqrt(1.0 - share) * gain(std::nextafter(lower, -HUGE_VAL)),
                        std::sqrt(share) * gain(lower));
  }
  for (std::size_t i = 0; i < count; ++i) result.standard_errors[i] *= factors[i];
  for (std::size_t k = 0; k < result.covariance.size(); ++k) {
    result.covariance[k] *= factors[k / count] * factors[k % count];
  }
}

Uncertainty corrected(const Fit& fit, const ResidualCells& residuals, NoiseMode mode,
                      Weighting weighting) {
  Uncertainty result = fit.uncertainty();
  const double edf = fit.statistics().edf;
  const std::optional<ResidualNoise> noise = ResidualNoise::find(residuals, edf, mode, weighting);
  if (!noise) return result;
  result.noise = noise->model();
  if (!result.loadings.empty()) {
    correct_global(result, *noise);
  } else if (!result.components.empty()) {
    correct_local(result, *noise, edf);
  }
  return result;
}

/// Whether each x gets a cell of its own.
bool are_few(std::int64_t n, double edf) {
  return static_cast<std::size_t>(n) <=
         std::max<std::size_t>(simd::kMostSingleRows, 2 * residual_cell_count(edf));
}

}  // namespace

std::size_t residual_cell_count(double edf) {
  return static_cast<std::size_t>(
      std::min(kMostResidualCells, std::max(kLeastResidualCells, kResidualCellsPerFreedom * edf)));
}

ResidualCells residuals_of(const Curve& curve, const Rows& rows, std::int64_t n, double edf) {
  return are_few(n, edf) ? cells_of_points(curve, rows.all(), rows.weight_exponent())
                         : cells_of_rows(curve, rows, residual_cell_count(edf));
}

Fit with_noise(const Fit& fit, const Data& data, NoiseMode mode) {
  const Weighting weighting = data.weighting;
  const bool too_few = mode == NoiseMode::automatic && data.x.size < simd::kLeastTestedRows;
  if (too_few || !examines_noise(mode, weighting) || !fit.has_uncertainty()) {
    return fit.settled(nullptr);
  }
  const Rows rows(data);
  const Statistics& statistics = fit.statistics();
  if (are_few(statistics.n, statistics.edf)) {
    return fit.settled([=, points = rows.all(), exponent = rows.weight_exponent()] {
      return corrected(fit, cells_of_points(*fit.curve(), points, exponent), mode, weighting);
    });
  }
  return fit.settled(
      [=, residuals = residuals_of(*fit.curve(), rows, statistics.n, statistics.edf)] {
        return corrected(fit, residuals, mode, weighting);
      });
}

Fit with_noise(const Fit& fit, ResidualCells residuals, NoiseMode mode) {
  const Weighting weighting = fit.statistics().weighting;
  if (!examines_noise(mode, weighting) || !fit.has_uncertainty()) return fit.settled(nullptr);
  return fit.settled(
      [=, residuals = std::move(residuals)] { return corrected(fit, residuals, mode, weighting); });
}

}  // namespace fastcurve::core
