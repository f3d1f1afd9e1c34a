// From a reading y back to x.
#include <algorithm>
#include <cmath>
#include <utility>

#include "curve/places.hpp"
#include "fastcurve/core/answers.hpp"
#include "linalg/bracket.hpp"
#include "rows/column.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

constexpr double kSlackDeviations = 4.0;
constexpr double kNanosecondsPerInterval = 1000.0;

/// The standard deviation of a reading at x.
double reading_deviation(const Fit& fit, double x) {
  const Statistics& statistics = fit.statistics();
  if (!fit.has_uncertainty()) return statistics.noise();
  double deviation = 0.0;
  if (statistics.weighting == Weighting::none || fit.noise().ignores_weights) {
    fit.noise_std(&x, 1, &deviation);
    return deviation;
  }
  // The weights are not kept, but the curve's variance is about edf / n of a point's nearby.
  fit.standard_error(&x, 1, &deviation);
  return deviation * std::sqrt(static_cast<double>(statistics.n) / statistics.edf);
}

/// How precise a reading is: the mean of `replicates` points, each with this weight or sigma.
struct Reading {
  Weighting weighting;
  double spread;
  double replicates;
};

/// Ascending places and the curve's values. Those from `first` to `last` lie in the range searched.
struct Stations {
  Stations(const Curve& curve, Interval within) {
    const Interval domain = curve.domain();
    if (!(within.lower <= within.upper)) {
      refuse("within must be (a, b) with a <= b, got (", within.lower, ", ", within.upper, ")");
    }
    const auto inside = [&](double at) { return at >= within.lower && at <= within.upper; };
    const auto add = [&](const std::vector<double>& places, bool all) {
      for (const double at : places) {
        if (std::isfinite(at) && (all || inside(at))) x.push_back(at);
      }
    };
    add(places_within(curve, domain), false);
    add({within.lower, within.upper}, false);
    add(places_beyond(curve, Side::lower), within.lower == domain.lower);
    add(places_beyond(curve, Side::upper), within.upper == domain.upper);
    if (x.empty()) refuse("within must hold a finite x");
    std::sort(x.begin(), x.end());
    x.erase(std::unique(x.begin(), x.end()), x.end());
    first = std::find_if(x.begin(), x.end(), inside) - x.begin();
    last = x.rend() - std::find_if(x.rbegin(), x.rend(), inside) - 1;
    values.resize(x.size());
    curve.evaluate(x.data(), x.size(), values.data());
    // The band may go on past the last place, unless that is the caller's limit or the curve's.
    const auto end = [&](double at, double limit, double beyond) {
      return at == limit || std::isnan(curve(at + (at - domain.lower))) ? at : beyond;
    };
    ends = {end(x.front(), within.lower, -HUGE_VAL), end(x.back(), within.upper, HUGE_VAL)};
  }

  std::vector<double> x;
  std::vector<double> values;
  std::ptrdiff_t first;
  std::ptrdiff_t last;
  Interval ends;
};

/// The prediction band of readings that are all equally precise.
class ReadingBand {
 public:
  ReadingBand(const Fit& fit, const Stations& stations, double level, const Reading& reading)
      : fit_(fit), stations_(stations), level_(level), reading_(reading) {
    for (auto& edge : edges_) edge.resize(stations.x.size());
    evaluate(stations.x.data(), stations.x.size(), edges_[0].data(), edges_[1].data());
  }

  void invert(const double* y, std::size_t n, double* lower, double* upper) const {
    Crossings crossings[2];
    for (std::size_t i = 0; i < n; ++i) {
      lower[i] = upper[i] = NAN;
      if (!std::isfinite(y[i])) continue;
      std::ptrdiff_t first = stations_.first;
      std::ptrdiff_t last = stations_.last;
      if (!meets(y[i], first, last)) {
        first = approach(y[i], first, -1);
        last = approach(y[i], last, 1);
        if (!meets(y[i], first, last)) continue;
      }
      find_end(y[i], first, 1, crossings, lower + i);
      find_end(y[i], last, -1, crossings, upper + i);
    }
    std::vector<double> unused(2 * n);
    for (const int edge : {0, 1}) {
      const auto f = [&](const double* x, std::size_t count, double* out) {
        evaluate(x, count, edge == 0 ? out : unused.data(), edge == 0 ? unused.data() : out);
      };
      const std::vector<double> roots = find_roots(f, crossings[edge].brackets);
      for (std::size_t k = 0; k < roots.size(); ++k) *crossings[edge].results[k] = roots[k];
    }
  }

 private:
  struct Crossings {
    std::vector<Bracket> brackets;
    std::vector<double*> results;
  };

  void evaluate(const double* x, std::size_t n, double* lower, double* upper) const {
    const Column spread(&reading_.spread, n, 0, Element::f64);
    fit_.prediction_band(x, n, level_, reading_.weighting, spread, lower, upper);
    if (reading_.replicates == 1.0) return;
    // Averaging divides the point's share of the squared width, and leaves the curve's.
    std::vector<double> errors(n);
    fit_.standard_error(x, n, errors.data());
    const double reach = fit_.critical_value(level_);
    for (std::size_t i = 0; i < n; ++i) {
      const double half = upper[i] / 2 - lower[i] / 2;
      if (!(half > 0.0 && half < HUGE_VAL)) continue;
      const double share = std::min(reach * errors[i] / half, 1.0);
      const double kept = std::sqrt(share * share + (1.0 - share * share) / reading_.replicates);
      lower[i] += half * (1.0 - kept);
      upper[i] -= half * (1.0 - kept);
    }
  }

  bool exists(std::ptrdiff_t at) const {
    return at >= 0 && at < static_cast<std::ptrdiff_t>(stations_.x.size()) &&
           !std::isnan(edges_[0][at]);
  }

  /// -1 if y lies under the band there, 1 if over it, and else 0.
  int side(double y, std::ptrdiff_t at) const { return (y > edges_[1][at]) - (y < edges_[0][at]); }

  /// Narrows the range of places to where the band is defined. Does it hold or pass y there?
  bool meets(double y, std::ptrdiff_t& first, std::ptrdiff_t& last) const {
    while (first <= last && !exists(first)) ++first;
    while (first <= last && !exists(last)) --last;
    for (std::ptrdiff_t at = first; at <= last; ++at) {
      if (exists(at) && side(y, at) * side(y, first) <= 0) return true;
    }
    return false;
  }

  /// The place as far outward as the curve comes closer to y, or the first at which it has passed.
  std::ptrdiff_t approach(double y, std::ptrdiff_t at, int step) const {
    const std::vector<double>& values = stations_.values;
    while (exists(at) && exists(at + step)) {
      const bool passes = (values[at + step] < y) != (values[at] < y);
      if (passes) return at + step;
      if (!(std::abs(values[at + step] - y) <= std::abs(values[at] - y))) break;
      at += step;
    }
    return at;
  }

  /// Finds the outermost entry to the band, from an end of a range in which it meets y.
  void find_end(double y, std::ptrdiff_t at, int inward, Crossings* crossings,
                double* result) const {
    while (side(y, at) == 0 && exists(at - inward)) at -= inward;
    const int outside = side(y, at);
    if (outside == 0) {
      const bool is_last =
          stations_.x[at] == (inward > 0 ? stations_.x.front() : stations_.x.back());
      *result = !is_last     ? stations_.x[at]
                : inward > 0 ? stations_.ends.lower
                             : stations_.ends.upper;
      return;
    }
    while (side(y, at + inward) == outside) at += inward;
    const auto [a, b] = std::pair(std::min(at, at + inward), std::max(at, at + inward));
    const int edge = outside > 0 ? 1 : 0;
    crossings[edge].brackets.push_back(
        {stations_.x[a], stations_.x[b], edges_[edge][a], edges_[edge][b], y});
    crossings[edge].results.push_back(result);
  }

  const Fit& fit_;
  const Stations& stations_;
  double level_;
  Reading reading_;
  std::vector<double> edges_[2];  // lower and upper, at the stations
};

}  // namespace

void inverse(const Fit& fit, const double* y, std::size_t n, Interval within, Outside outside,
             double* x) {
  const auto slack = [&fit](double end) { return kSlackDeviations * reading_deviation(fit, end); };
  fit.curve()->inverse(y, n, within, x, {outside, slack});
}

void inverse_interval(const Fit& fit, const double* y, std::size_t n, double level,
                      double replicates, Weighting weighting, const Column& spread, Interval within,
                      double* lower, double* upper) {
  if (!(replicates >= 1.0)) refuse("replicates must be at least 1, got ", replicates);
  if (weighting != Weighting::none && spread.size != n) {
    refuse("y and ", weighting_name(weighting), " must have the same length, got ", n, " and ",
           spread.size);
  }
  // This checks the level and the readings' weights, and names a bad one by its index.
  const std::vector<double> anywhere(n, fit.curve()->domain().lower);
  fit.prediction_band(anywhere.data(), n, level, weighting, spread, lower, upper);

  const Stations stations(*fit.curve(), within);
  for_each_run(n, kNanosecondsPerInterval, [&](std::size_t begin, std::size_t end) {
    std::vector<double> space(end - begin, 1.0);
    const double* given = weighting == Weighting::none
                              ? space.data()
                              : read(spread, begin, end - begin, space.data());
    for (std::size_t from = begin, to = begin; from < end; from = to) {
      poll_interrupt();
      const double one = given[from - begin];
      for (++to; to < end && given[to - begin] == one;) ++to;
      const ReadingBand band(fit, stations, level, {weighting, one, replicates});
      band.invert(y + from, to - from, lower + from, upper + from);
    }
  });
}

}  // namespace fastcurve::core
