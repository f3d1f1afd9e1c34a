// A peak stands out if the band lies wholly lower somewhere on each side of it. The band's level
// allows for the search along the whole curve.
#include <algorithm>
#include <cmath>
#include <limits>

#include "curve/places.hpp"
#include "fastcurve/core/answers.hpp"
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
/// (Rice), with c = (edf - 1) / sqrt(12) for an even spectrum. Taking those times as Poisson, the
/// highest has the distribution exp(-N(t)), lies at a uniform u along the curve, and has a dip
/// below t - 2 z on each side with the chance (1 - exp(-u m)) (1 - exp(-(1 - u) m)), m = N(2 z -
/// t).
double false_peak_chance(double z, double edf) {
  const auto excursions = [crossings = std::max(edf - 1.0, 1.0) / std::sqrt(12.0)](double t) {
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

/// The level of the band at each x with which a flat curve shows no peak with this probability.
double pointwise_level(double level, double edf) {
  if (!(level > 0.0 && level < 1.0)) refuse("level must lie between 0 and 1, got ", level);
  const auto rising = [edf](double z) { return -std::log(false_peak_chance(z, edf)); };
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

std::vector<double> clear_maxima(const Fit& fit, double level, double sign) {
  const Curve& curve = *fit.curve();
  const std::vector<double> turns = curve.turning_points(curve.domain());
  const std::vector<double> x = places_within(curve, curve.domain());
  std::vector<double> lower(x.size());
  std::vector<double> upper(x.size());
  fit.confidence_band(x.data(), x.size(), pointwise_level(level, fit.statistics().edf),
                      lower.data(), upper.data());

  std::vector<double> found;
  bool has_risen = false;
  double foot = x[0];         // where the rise began
  double ceiling = HUGE_VAL;  // the lowest upper end since the last fall
  double floor = -HUGE_VAL;   // the highest lower end since the last rise
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double rounding = curve.rounding_error(x[i]);
    const double low = (sign > 0.0 ? lower[i] : -upper[i]) - rounding;
    const double high = (sign > 0.0 ? upper[i] : -lower[i]) + rounding;
    if (has_risen && high < floor) {
      const double top = summit(curve, turns, {foot, x[i]}, sign);
      if (!std::isnan(top)) found.push_back(top);
      has_risen = false;
      ceiling = HUGE_VAL;
    }
    if (has_risen) {
      floor = std::max(floor, low);
    } else if (low > ceiling) {
      has_risen = true;
      floor = low;
    } else if (high < ceiling) {
      ceiling = high;
      foot = x[i];
    }
  }
  return found;
}

}  // namespace

std::vector<double> peaks(const Fit& fit, double level) { return clear_maxima(fit, level, 1.0); }
std::vector<double> troughs(const Fit& fit, double level) { return clear_maxima(fit, level, -1.0); }

Fit derivative(const Fit& fit, int order) {
  const auto uncertainty = [fit, order] {
    Uncertainty result;
    for (const auto& part : fit.uncertainty().components)
      result.components.push_back(part->derivative(order));
    return result;
  };
  return {fit.curve()->derivative(order), fit.statistics(), uncertainty, fit.reweighting()};
}

}  // namespace fastcurve::core
