// A peak stands out if the curve falls on each side of it by more than the error of the difference
// explains, at a level that allows for the search along the whole curve.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "curve/places.hpp"
#include "fastcurve/core/answers.hpp"
#include "fastcurve/core/cyclic.hpp"
#include "inference/length.hpp"
#include "inference/student.hpp"
#include "linalg/bracket.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Heights are in standard errors. No band of doubles is wider than the widest.
constexpr double kHeightStep = 1.0 / 16;
constexpr int kMostHeightSteps = 16 * 12;
constexpr double kWidestReach = 8.0;

/// The chance that a flat truth's fit has a maximum with a drop of 2 z on both sides.
///
/// Its error is a smooth process that goes above t about N(t) = Q(t) + c exp(-t^2 / 2) times
/// (Rice), with c = (looks - 1) / sqrt(12) for an even spectrum. Taking those times as Poisson, the
/// highest has the distribution exp(-N(t)), lies at a uniform u along the curve, and has a dip
/// below t - 2 z on each side with the chance (1 - exp(-u m)) (1 - exp(-(1 - u) m)), m = N(2 z -
/// t).
double false_peak_chance(double z, double looks) {
  const auto excursions = [crossings = std::max(looks - 1.0, 1.0) / std::sqrt(12.0)](double t) {
    const double level = std::max(t, 0.0);
    return 0.5 * std::erfc(t / std::sqrt(2.0)) + crossings * std::exp(-0.5 * level * level);
  };
  double chance = 0.0;
  double below = 0.0;
  for (int step = 0; step < kMostHeightSteps; ++step) {
    const double t = step * kHeightStep;
    const double share = std::exp(-excursions(t + kHeightStep / 2)) - below;
    const double m = excursions(2 * z - t);
    // The mean over u, whose terms cancel for a small m.
    chance += share * (m < 1e-3 ? m * m / 6 : 1 + std::exp(-m) + 2 * std::expm1(-m) / m);
    below += share;
  }
  return chance;
}

/// The level of a single value, P(|Z| < z), with which a flat curve shows no peak with this
/// probability.
double pointwise_level(double level, double looks) {
  if (!(level > 0.0 && level < 1.0)) refuse("level must lie between 0 and 1, got ", level);
  const auto rising = [looks](double z) { return -std::log(false_peak_chance(z, looks)); };
  // However stiff the curve, a drop must pass as the difference of two independent values would.
  const double least = two_sided_t(level, HUGE_VAL) / std::sqrt(2.0);
  const Bracket bracket{least, kWidestReach, rising(least), rising(kWidestReach),
                        -std::log1p(-level)};
  const auto f = [&](const double* z, std::size_t, double* out) { *out = rising(*z); };
  const double z = bracket.target <= bracket.f_a   ? bracket.a
                   : bracket.target >= bracket.f_b ? bracket.b
                                                   : find_roots(f, {bracket})[0];
  return std::max(std::erf(z / std::sqrt(2.0)), std::numeric_limits<double>::min());
}

/// Where sign * curve is highest between two places: at a turning point, or amid a flat top.
double summit(const Curve& curve, const std::vector<double>& turns, Interval between, double sign) {
  Interval top{NAN, NAN};
  double height = -HUGE_VAL;
  bool is_on_top = false;
  for (auto x = std::lower_bound(turns.begin(), turns.end(), between.lower);
       x != turns.end() && *x <= between.upper; ++x) {
    const double value = sign * curve(*x);
    const double rounding = curve.rounding_error(*x);
    if (value > height + rounding) {
      top = {*x, *x};
      height = value;
      is_on_top = true;
    }
    is_on_top = is_on_top && value >= height - rounding;
    if (is_on_top) top.upper = *x;
  }
  return top.lower + (top.upper / 2 - top.lower / 2);
}

/// Among how many independent values the maxima were found. A fit that chose where to put a narrow
/// feature had as many places as that feature's variance is times the mean, per degree of freedom.
double count_looks(const Statistics& statistics, const std::vector<double>& x,
                   const std::vector<double>& heights, const std::vector<double>& errors) {
  double largest = 0.0;
  for (std::size_t i = 1; i + 1 < x.size(); ++i) {
    const bool is_top = heights[i] > heights[i - 1] && heights[i] >= heights[i + 1];
    if (is_top && errors[i] > largest) largest = errors[i];
  }
  double mean = 0.0;
  for (std::size_t i = 1; i < x.size(); ++i) {
    const double product = (errors[i - 1] / largest) * (errors[i] / largest);
    mean += product * ((x[i] / 2 - x[i - 1] / 2) / (x.back() / 2 - x.front() / 2));
  }
  return mean < 1.0 ? std::min(statistics.edf / mean, static_cast<double>(statistics.n))
                    : statistics.edf;
}

std::vector<double> maxima_within(const Fit& fit, Interval range, double level, double sign) {
  const Curve& curve = *fit.curve();
  const std::vector<double> turns = curve.turning_points(range);
  const std::vector<double> x = places_within(curve, range);
  std::vector<double> heights(x.size());
  std::vector<double> errors(x.size());
  curve.evaluate(x.data(), x.size(), heights.data());
  for (double& height : heights) height *= sign;
  fit.standard_error(x.data(), x.size(), errors.data());
  const double looks = count_looks(fit.statistics(), x, heights, errors);
  const double z = fit.critical_value(pointwise_level(level, looks));
  // Between equal errors this asks for a drop of 2 z of them.
  const auto is_above = [&](std::size_t a, std::size_t b) {
    const double noise = std::sqrt(2.0) * z * length(errors[a], errors[b]);
    return heights[a] - heights[b] > noise &&
           heights[a] - heights[b] > curve.rounding_error(x[a]) + curve.rounding_error(x[b]);
  };

  std::vector<double> found;
  std::size_t foot = 0;            // the most surely low place since the last fall
  std::optional<std::size_t> top;  // the most surely high one since a rise from there
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (top && is_above(*top, i)) {
      const double at = summit(curve, turns, {x[foot], x[i]}, sign);
      if (!std::isnan(at)) found.push_back(at);
      top.reset();
      foot = i;
    } else if (top) {
      if (heights[i] - z * errors[i] > heights[*top] - z * errors[*top]) top = i;
    } else if (is_above(i, foot)) {
      top = i;
    } else if (heights[i] + z * errors[i] < heights[foot] + z * errors[foot] ||
               std::isnan(errors[foot])) {
      foot = i;
    }
  }
  return found;
}

std::vector<double> clear_maxima(const Fit& fit, double level, double sign) {
  const auto [lower, upper] = fit.curve()->domain();
  const auto* cyclic = dynamic_cast<const CyclicCurve*>(fit.curve().get());
  if (cyclic == nullptr || cyclic->trend()) return maxima_within(fit, {lower, upper}, level, sign);
  // A curve that repeats is known beyond the data, so a peak may straddle their end.
  const double period = cyclic->phase().period();
  std::vector<double> found =
      maxima_within(fit, {lower - period, std::max(upper, lower + period) + period}, level, sign);
  const auto is_beyond = [&, from = lower, to = upper](double x) {
    return x < from || (x > to && x >= from + period);
  };
  found.erase(std::remove_if(found.begin(), found.end(), is_beyond), found.end());
  return found;
}

}  // namespace

std::vector<double> peaks(const Fit& fit, double level) { return clear_maxima(fit, level, 1.0); }
std::vector<double> troughs(const Fit& fit, double level) { return clear_maxima(fit, level, -1.0); }

}  // namespace fastcurve::core
