#include "models/segments/evidence.hpp"

#include <algorithm>
#include <vector>

#include "fastcurve/core/slots.hpp"
#include "inference/criterion.hpp"
#include "inference/fine_noise.hpp"
#include "inference/with_noise.hpp"

namespace fastcurve::core::segments {
namespace {

// The residuals at fewer x say too little of their correlation.
constexpr double kLeastCorrelatedCount = 20.0;
constexpr double kMostCorrelation = 0.98;
// The finest scales may overlook a correlation of this much over the root of their degrees of
// freedom, and understate a long-run variance by this factor.
constexpr double kOverlooked = 5.0;
constexpr double kUnderstated = 4.0;
// Where they leave no more doubt than this, the rows are so many that the criterion absorbs it.
constexpr double kWeakInflation = 1.5;
// Breaks make the finest scales overstate a correlation, and residuals cannot correct that once it
// has hidden them. So the first choice assumes this many times less.
constexpr double kFirstDiscount = 2.5;
constexpr double kSamePrice = 1.25;
// Even noise keeps the squares of so many stretches within so many standard errors of their mean.
constexpr std::size_t kStretches = 8;
constexpr std::size_t kLeastStretch = 16;
constexpr double kStretchErrors = 3.5;
// No test of the residuals misses so much, on enough of them.
constexpr double kStrongInflation = 4.0;

/// That of a first-order autoregression, with the bias that the fit gives both of its parts undone.
double long_run_variance(const ResidualSums& residuals, double parameters) {
  const double n = residuals.count;
  if (n < kLeastCorrelatedCount || n < 2.0 * parameters || !(residuals.squares > 0.0)) return 0.0;
  const double seen = residuals.products / residuals.squares;
  const double correlation =
      std::clamp((seen * n + parameters) / (n - parameters - 2.0), 0.0, kMostCorrelation);
  const double factor = (1.0 + correlation) / (1.0 - correlation);
  return factor * residuals.squares / std::max(n - parameters * factor, n / 2.0);
}

double residual_variance_of(const ResidualSums& residuals, std::int64_t rows, double parameters) {
  return (residuals.squares + residuals.within) /
         std::max(1.0, static_cast<double>(rows) - parameters);
}

/// The finest scales place a sudden change of the level only roughly, and it is noise taken for too
/// low that makes false breaks.
std::function<double(double)> highest_level_nearby(const Curve& deviation, const Units& units) {
  constexpr int kSteps = 256;
  constexpr int kNearby = kSteps / 16;
  const auto [lower, upper] = units.domain;
  std::vector<double> levels(kSteps + 1);
  for (int i = 0; i <= kSteps; ++i) {
    const double here = deviation(units.to_caller(lower + (upper - lower) * i / kSteps));
    for (int j = std::max(0, i - kNearby); j <= std::min(kSteps, i + kNearby); ++j) {
      levels[j] = std::max(levels[j], here * here);
    }
  }
  return [levels, slots = Slots(units.domain, kSteps + 1)](double x) { return levels[slots(x)]; };
}

}  // namespace

ResidualSums::ResidualSums(std::size_t size)
    : count(static_cast<double>(size)), stretch(std::max(size / kStretches, kLeastStretch)) {}

bool looks_independent(const ResidualSums& residuals, std::int64_t rows, double parameters) {
  const double variance = residual_variance_of(residuals, rows, parameters);
  return residuals.count >= 2.0 * parameters &&
         long_run_variance(residuals, parameters) <= kSamePrice * variance;
}

bool looks_even(const ResidualSums& residuals) {
  const auto length = static_cast<double>(residuals.stretch);
  const double usual = residuals.squares / residuals.count * length;
  const double most = std::max(kSamePrice, std::exp(kStretchErrors * std::sqrt(2.0 / length)));
  return residuals.stretch_squares.upper <= most * usual &&
         residuals.stretch_squares.lower >= usual / most;
}

bool Evidence::is_correlated() const { return factor > kSamePrice; }

// From the criterion n log RSS + parameters log n.
double Evidence::price(std::int64_t rows, double parameters) const {
  const auto n = static_cast<double>(rows);
  return variance * factor * n * std::expm1(parameters * std::log(n) / n);
}

double Evidence::score(double rss, std::int64_t rows, double parameters) const {
  if (is_plain()) return information_criterion(rss, rows, parameters);
  return rss / (variance * factor) + information_criterion(1.0, rows, parameters);
}

Evidence Evidence::revised(const ResidualSums& residuals, std::int64_t rows,
                           double parameters) const {
  Evidence next = *this;
  next.variance = residual_variance_of(residuals, rows, parameters);
  if (const double seen = long_run_variance(residuals, parameters); seen > 0.0) {
    next.factor = std::max(1.0, std::clamp(seen, long_run.lower, long_run.upper) / next.variance);
  }
  const double plain_excess = 1.0 + residuals.level_excess / residuals.squares;
  if (level && residuals.count * std::log(plain_excess) < residuals.log_levels) {
    next.level = nullptr;  // even noise is the likelier
    next.variance *= plain_excess;
  } else if (level) {
    // Where the level overstates a stretch with hardly any noise, the loud ones must set the scale.
    const double loud = plain_excess / (1.0 + residuals.levels_above_one / residuals.count);
    if (loud > 1.0) next.variance *= loud;
  }
  return next;
}

bool Evidence::agrees_with(const Evidence& other) const {
  const double mine = variance * factor;
  const double theirs = other.variance * other.factor;
  return mine <= kSamePrice * theirs && theirs <= kSamePrice * mine && !level == !other.level;
}

Evidence read_evidence(const Rows& rows, const Survey& found, const Units& units, NoiseMode mode) {
  const FineNoise fine = read_noise(rows, found, mode);
  Evidence evidence;
  if (!fine.known) return evidence;
  evidence.variance = static_cast<double>(ldexp(fine.variance, -units.rss_exponent()));
  if (!examines_noise(mode, rows.data().weighting)) return evidence;
  evidence.factor = std::max(1.0, fine.inflation(static_cast<double>(found.n)));
  const double overlooked = mode == NoiseMode::correlated
                                ? kMostCorrelation
                                : std::min(kOverlooked / std::sqrt(fine.freedom), kMostCorrelation);
  // The finest scales of an autoregression vary 1 - correlation times as much as its points.
  const double unseen = (1.0 + overlooked) / ((1.0 - overlooked) * (1.0 - overlooked));
  const double weak = unseen > kWeakInflation ? unseen : 1.0;
  const double doubt = std::max(weak, evidence.factor > 1.0 ? kUnderstated * evidence.factor : 0.0);
  evidence.long_run.upper =
      doubt * static_cast<double>(ldexp(fine.untrimmed, -units.rss_exponent()));
  if (mode == NoiseMode::correlated) {
    // Neighbouring residuals understate wander that lies under independent noise.
    evidence.long_run.lower =
        std::min(evidence.variance * evidence.factor, evidence.long_run.upper);
  } else {
    const double wander = evidence.factor / fine.excess;
    evidence.factor /= std::clamp(wander, 1.0, kFirstDiscount);
  }
  if (fine.level) evidence.level = highest_level_nearby(*fine.level, units);
  return evidence;
}

double strong_inflation(const ResidualSums& residuals, std::int64_t rows, double parameters) {
  const double factor =
      long_run_variance(residuals, parameters) / residual_variance_of(residuals, rows, parameters);
  return factor > kStrongInflation && residuals.count > 4.0 * kLeastCorrelatedCount ? factor : 1.0;
}

}  // namespace fastcurve::core::segments
