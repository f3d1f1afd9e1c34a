// The x at which a curve takes a value: by its chords if it is straight, and else by bracketed
// roots.
#include <algorithm>
#include <array>
#include <cmath>

#include "curve/outline.hpp"
#include "curve/places.hpp"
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

/// The record highs of sign * curve. They bracket every value that it takes only once.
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

/// Where the curve, followed outward from an end of its domain, reaches y before it turns away.
std::optional<double> root_beyond(const Curve& curve, Side side, double y) {
  const std::vector<double> x = places_beyond(curve, side);
  double before = curve(x[0]);
  for (std::size_t i = 1; i < x.size(); ++i) {
    const double value = curve(x[i]);
    if (value == y || (value < y) != (before < y)) {
      const Bracket bracket = side == Side::upper ? Bracket{x[i - 1], x[i], before, value, y}
                                                  : Bracket{x[i], x[i - 1], value, before, y};
      return find_roots(as_function(curve), {bracket})[0];
    }
    if (std::abs(value - y) > std::abs(before - y)) break;
    before = value;
  }
  return {};
}

}  // namespace

void Curve::inverse(const double* y, std::size_t n, Interval within, double* x,
                    const InverseOptions& options) const {
  std::unique_ptr<const Outline> space;
  const Outline& points = outline(within, space);
  // A value between those at the ends is taken once, unless the curve comes back to it.
  const Interval ends{std::max(std::min(points.y.front(), points.y.back()), -kLargestDouble),
                      std::min(std::max(points.y.front(), points.y.back()), kLargestDouble)};
  const bool rises = ends.lower < ends.upper && !points.repeats_all();
  const auto is_plain = [&](double target) {
    return rises && target >= ends.lower && target <= ends.upper && !points.may_repeat(target);
  };
  const auto all_roots = [&](double target) {
    if (std::isinf(target)) return std::vector<double>();
    std::vector<double> roots = points.roots(*this, target);
    if (!roots.empty() || !options.slack) return roots;
    const auto follow = [&](Side side, double end, double value) {
      if (!(std::abs(target - value) <= options.slack(end))) return;
      if (const auto root = root_beyond(*this, side, target)) roots.push_back(*root);
    };
    if (within.lower == domain_.lower) follow(Side::lower, domain_.lower, points.y.front());
    if (within.upper == domain_.upper) follow(Side::upper, domain_.upper, points.y.back());
    return roots;
  };

  std::optional<RisingTable> table;
  if (rises && !points.chords)
    table.emplace(*this, table_places(points.x, domain_, n), points.sign);
  const auto invert_plain = [&](const double* targets, std::size_t count, double* out) {
    if (table) {
      table->invert(targets, count, out);
    } else if (rises) {
      points.chords->evaluate_tile(targets, count, out);
    }
  };
  const auto refuse_reading = [&](std::size_t i, std::size_t roots) {
    if (roots > 1) {
      refuse(
          "the curve is not monotone, or is constant, where y = ", y[i], " at index ", i,
          ": it takes that value at several x; choose a stretch with within=(a, b), or use solve");
    }
    Interval reached{NAN, NAN};
    for (const double value : points.y)
      reached = {std::fmin(reached.lower, value), std::fmax(reached.upper, value)};
    refuse("the curve does not reach y = ", y[i], " at index ", i, ": it runs from ", reached.lower,
           " to ", reached.upper,
           "; within=(a, b) searches elsewhere, and outside=\"nan\" gives NaN");
  };
  const auto invert_run = [&](std::size_t begin, std::size_t end) {
    std::array<double, kTargetsAtOnce> plain;
    for (std::size_t at = begin; at < end; at += kTargetsAtOnce) {
      const std::size_t count = std::min(kTargetsAtOnce, end - at);
      if (rises && points.repeated.empty() &&
          simd::kernels().all_within(y + at, count, ends.lower, ends.upper)) {
        invert_plain(y + at, count, x + at);
        continue;
      }
      for (std::size_t i = 0; i < count; ++i) plain[i] = is_plain(y[at + i]) ? y[at + i] : NAN;
      invert_plain(plain.data(), count, x + at);
      for (std::size_t i = at; i < at + count; ++i) {
        if (!std::isnan(plain[i - at])) continue;
        x[i] = NAN;
        if (std::isnan(y[i])) continue;
        poll_interrupt();
        const std::vector<double> roots = all_roots(y[i]);
        if (roots.size() == 1) {
          x[i] = roots[0];
        } else if (options.outside == Outside::raise) {
          refuse_reading(i, roots.size());
        }
      }
    }
  };
  for_each_run(n, table ? kNanosecondsPerRoot : kNanosecondsPerChord, std::cref(invert_run));
}

}  // namespace fastcurve::core
