#include "curve/outline.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// A step of this share of the tolerance, a few units in the last place, is rounding and no jump.
constexpr double kSeamShare = 1.0 / 32;

/// Lines through the points, whose `from` must rise. They are exact at each point, and rounding
/// takes none beyond the next. Nothing if a slope is out of range.
std::optional<PiecewisePolynomial> exact_lines(const std::vector<double>& from,
                                               const std::vector<double>& to) {
  Pieces pieces = join_vertices(from, to);
  for (std::size_t p = 0; p + 1 < from.size(); ++p) {
    double& slope = pieces.coef[2 * p + 1];
    const double last = (std::nextafter(from[p + 1], -HUGE_VAL) - from[p]) * pieces.scale;
    const double width = (from[p + 1] - from[p]) * pieces.scale;
    if (!std::isnormal(slope) || !std::isnormal(width)) return {};
    const auto passes = [&](double value) {
      return slope > 0.0 ? value > to[p + 1] : value < to[p + 1];
    };
    // Some instruction sets fuse the product and the sum.
    while (passes(slope * last + to[p]) || passes(std::fma(slope, last, to[p]))) {
      slope = std::nextafter(slope, 0.0);
    }
  }
  pieces.breaks.push_back(from.back());
  pieces.origins.push_back(from.back());
  pieces.coef.insert(pieces.coef.end(), {to.back(), 0.0});
  return PiecewisePolynomial(std::move(pieces), {from.front(), from.back()});
}

}  // namespace

Curve::Outline::Outline(const Curve& curve, Interval within) : x(curve.turning_points(within)) {
  x.insert(x.begin(), within.lower);
  x.push_back(within.upper);
  x.erase(std::unique(x.begin(), x.end()), x.end());
  y.resize(x.size());
  curve.evaluate(x.data(), x.size(), y.data());
  const Interval domain = curve.domain();
  tolerance.reserve(x.size());
  for (const double at : x) {
    tolerance.push_back(curve.rounding_error(std::clamp(at, domain.lower, domain.upper)));
  }

  sign = y.back() < y.front() ? -1.0 : 1.0;
  repeated = find_repeated();
  // Within the domain, a chord rounds no more than the curve's own values do.
  if (repeated.empty() && curve.is_piecewise_straight() && within.lower >= domain.lower &&
      within.upper <= domain.upper) {
    chords = find_chords();
  }
}

std::vector<Interval> Curve::Outline::find_repeated() const {
  std::vector<Interval> ranges;
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (is_broken(i - 1)) return {{-HUGE_VAL, HUGE_VAL}};
    const double rise = sign * (y[i] - y[i - 1]);
    const double margin = std::max(tolerance[i - 1], tolerance[i]);
    if (rise > margin || (are_neighbours(x[i - 1], x[i]) && rise >= -2 * margin)) continue;
    if (std::isnan(rise)) continue;  // both values overflowed
    ranges.push_back({std::min(y[i - 1], y[i]) - margin, std::max(y[i - 1], y[i]) + margin});
  }
  std::sort(ranges.begin(), ranges.end(), [](Interval a, Interval b) { return a.lower < b.lower; });
  std::vector<Interval> merged;
  for (const Interval range : ranges) {
    if (merged.empty() || range.lower > merged.back().upper) merged.push_back(range);
    merged.back().upper = std::max(merged.back().upper, range.upper);
  }
  return merged;
}

bool Curve::Outline::is_broken(std::size_t i) const {
  return std::isnan(y[i]) || std::isnan(y[i + 1]) ||
         (are_neighbours(x[i], x[i + 1]) && std::isinf(y[i]) != std::isinf(y[i + 1]));
}

bool Curve::Outline::may_repeat(double value) const {
  const auto next = std::partition_point(repeated.begin(), repeated.end(),
                                         [=](Interval range) { return range.upper < value; });
  return next != repeated.end() && next->lower <= value;
}

std::optional<PiecewisePolynomial> Curve::Outline::find_chords() const {
  if (x.size() < 2) return {};
  std::vector<double> ends{x.front()};
  std::vector<double> values{y.front()};
  for (std::size_t i = 1; i < x.size(); ++i) {
    // Of the two doubles at a break, the break itself stands for both.
    const bool is_seam = i + 1 < x.size() && are_neighbours(x[i], x[i + 1]) &&
                         sign * (y[i + 1] - y[i]) <= kSeamShare * tolerance[i];
    if (is_seam) continue;
    if (!(sign * y[i] > sign * values.back())) return {};  // a flat stretch
    ends.push_back(x[i]);
    values.push_back(y[i]);
  }
  if (sign < 0.0) {
    std::reverse(ends.begin(), ends.end());
    std::reverse(values.begin(), values.end());
  }
  return exact_lines(values, ends);
}

Curve::Memo& Curve::Memo::operator=(const Memo&) noexcept {
  delete outline.exchange(nullptr);
  return *this;
}

Curve::Memo::~Memo() { delete outline.load(); }

const Curve::Outline& Curve::outline(Interval within, std::unique_ptr<const Outline>& space) const {
  if (!(within.lower <= within.upper)) {
    refuse("within must be (a, b) with a <= b, got (", within.lower, ", ", within.upper, ")");
  }
  const bool is_domain = within.lower == domain_.lower && within.upper == domain_.upper;
  const Outline* known = is_domain ? memo_.outline.load() : nullptr;
  if (known != nullptr) return *known;
  space = std::make_unique<const Outline>(
      *this, Interval{std::clamp(within.lower, -kLargestDouble, kLargestDouble),
                      std::clamp(within.upper, -kLargestDouble, kLargestDouble)});
  // No lock, which a fork could leave held: a thread that loses the race uses its own.
  const bool is_kept = is_domain && memo_.outline.compare_exchange_strong(known, space.get());
  return is_kept ? *space.release() : *space;
}

}  // namespace fastcurve::core
