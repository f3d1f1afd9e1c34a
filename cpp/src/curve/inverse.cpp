// The inverse of a monotone curve: by its chords if it is straight, and else by bracketed roots.
#include <algorithm>
#include <array>
#include <cmath>

#include "curve/outline.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"
#include "simd/kernels.hpp"

namespace fastcurve::core {
namespace {

// Brackets from a table this fine leave about three steps for each value.
constexpr std::size_t kMostTableSteps = 2048;
constexpr std::size_t kTargetsAtOnce = 512;
constexpr double kNanosecondsPerRoot = 50.0;
constexpr double kNanosecondsPerChord = 1.0;

/// sign * curve, tabulated so that it strictly rises.
class RisingTable {
 public:
  RisingTable(const Curve& curve, std::vector<double> at, double sign)
      : curve_(curve), sign_(sign), index_(tabulate(std::move(at))) {}

  /// For at most kTargetsAtOnce values that the curve reaches, or NaN.
  void invert(const double* targets, std::size_t n, double* x) const {
    std::array<std::uint32_t, kTargetsAtOnce> cells;
    std::array<double, kTargetsAtOnce> rising;
    for (std::size_t i = 0; i < n; ++i) rising[i] = sign_ * targets[i];
    index_.locate(rising.data(), n, cells.data());
    std::vector<Bracket> brackets;
    brackets.reserve(n);
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t k = cells[i];
      brackets.push_back({x_[k], x_[k + 1], sign_ * y_[k], sign_ * y_[k + 1], targets[i]});
    }
    const std::vector<double> roots = find_roots(as_function(curve_), brackets);
    for (std::size_t i = 0; i < n; ++i) x[i] = std::isnan(targets[i]) ? targets[i] : roots[i];
  }

 private:
  /// Returns the inner values.
  std::vector<double> tabulate(std::vector<double> at) {
    std::sort(at.begin(), at.end());
    std::vector<double> values(at.size());
    curve_.evaluate(at.data(), at.size(), values.data());
    for (std::size_t i = 0; i < at.size(); ++i) {
      const double value = std::clamp(sign_ * values[i], -kLargestDouble, kLargestDouble);
      if (i > 0 && value <= y_.back()) continue;
      x_.push_back(at[i]);
      y_.push_back(value);
    }
    return {y_.begin() + 1, y_.end() - 1};
  }

  const Curve& curve_;
  double sign_;
  std::vector<double> x_;
  std::vector<double> y_;
  CellIndex index_;
};

/// The turning points, and enough even steps over the domain to pay for n roots.
std::vector<double> table_places(std::vector<double> places, Interval domain, std::size_t n) {
  const double lower = std::clamp(domain.lower, places.front(), places.back());
  const double upper = std::clamp(domain.upper, places.front(), places.back());
  const std::size_t steps = std::clamp<std::size_t>(n / 4, 1, kMostTableSteps);
  for (std::size_t i = 0; i <= steps; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(steps);
    places.push_back(std::clamp(lower * (1.0 - share) + upper * share, lower, upper));
  }
  return places;
}

}  // namespace

void Curve::inverse(const double* y, std::size_t n, Interval within, double* x) const {
  std::unique_ptr<const Outline> space;
  const Outline& points = outline(within, space);
  if (!points.is_monotone) {
    refuse("the curve is not monotone, so it has no inverse; choose a monotone stretch with ",
           "within=(a, b), or use solve for every x");
  }
  const double sign = points.sign;
  if (sign * (points.y.back() - points.y.front()) <=
      points.tolerance.front() + points.tolerance.back()) {
    refuse("the curve is constant, not strictly monotone, so it has no inverse");
  }
  const std::size_t lowest = sign > 0.0 ? 0 : points.y.size() - 1;
  const std::size_t highest = points.y.size() - 1 - lowest;
  const double least = std::max(points.y[lowest], -kLargestDouble);
  const double most = std::min(points.y[highest], kLargestDouble);
  // A value that misses an end only by rounding goes to that end.
  const auto reached = [&](double target) {
    if (std::isinf(target) || target < least - points.tolerance[lowest] ||
        target > most + points.tolerance[highest]) {
      refuse("the curve does not reach y = ", target, ": it runs from ", points.y.front(), " to ",
             points.y.back(), "; within=(a, b) searches elsewhere");
    }
    return std::clamp(target, least, most);
  };

  std::optional<RisingTable> table;
  if (!points.chords) table.emplace(*this, table_places(points.x, domain_, n), sign);
  const auto invert_run = [&](std::size_t begin, std::size_t end) {
    std::array<double, kTargetsAtOnce> clamped;
    for (std::size_t at = begin; at < end; at += kTargetsAtOnce) {
      const std::size_t count = std::min(kTargetsAtOnce, end - at);
      const double* targets = y + at;
      if (!simd::kernels().all_within(targets, count, least, most)) {
        std::transform(targets, targets + count, clamped.begin(), reached);
        targets = clamped.data();
      }
      if (table) {
        table->invert(targets, count, x + at);
      } else {
        points.chords->evaluate_tile(targets, count, x + at);
      }
    }
  };
  for_each_run(n, table ? kNanosecondsPerRoot : kNanosecondsPerChord, std::cref(invert_run));
}

}  // namespace fastcurve::core
