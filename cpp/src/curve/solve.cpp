// Solving and inverting any curve, from its turning points.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "fastcurve/core/cell_index.hpp"
#include "fastcurve/core/curve.hpp"
#include "linalg/bracket.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();
// Brackets from a table this fine leave about three steps for each value.
constexpr std::size_t kMostTableSteps = 2048;
constexpr std::size_t kBracketsAtOnce = 512;
constexpr double kNanosecondsPerRoot = 50.0;
constexpr double kNanosecondsPerChord = 4.0;

VectorFunction as_function(const Curve& curve) {
  return [&curve](const double* x, std::size_t n, double* out) { curve.evaluate_tile(x, n, out); };
}

bool are_neighbours(double a, double b) { return std::nextafter(a, HUGE_VAL) == b; }

/// sign * curve, tabulated so that it strictly rises.
struct RisingTable {
  double sign;
  std::vector<double> x;
  std::vector<double> y;
  bool skips_a_stretch = false;  // on which the curve is flat

  RisingTable(const Curve& curve, std::vector<double> at, double direction) : sign(direction) {
    std::sort(at.begin(), at.end());
    std::vector<double> values(at.size());
    curve.evaluate(at.data(), at.size(), values.data());
    for (std::size_t i = 0; i < at.size(); ++i) {
      const double value = std::clamp(sign * values[i], -kLargest, kLargest);
      if (i > 0 && value <= y.back()) {
        if (at[i] != x.back() && !are_neighbours(x.back(), at[i])) skips_a_stretch = true;
        continue;
      }
      x.push_back(at[i]);
      y.push_back(value);
    }
  }

  /// Where the chord of step k reaches `target`; exact at both its ends.
  double interpolate(std::size_t k, double target) const {
    const double share = (target - y[k]) / (y[k + 1] - y[k]);
    return share == 1.0 ? x[k + 1] : std::min(x[k] + share * (x[k + 1] - x[k]), x[k + 1]);
  }
};

}  // namespace

/// The ends of a range and the turning points between them.
struct Curve::Outline {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> tolerance;
};

Curve::Outline Curve::outline(Interval within) const {
  if (!(within.lower <= within.upper)) {
    refuse("within must be (a, b) with a <= b, got (", within.lower, ", ", within.upper, ")");
  }
  within = {std::clamp(within.lower, -kLargest, kLargest),
            std::clamp(within.upper, -kLargest, kLargest)};
  Outline result{turning_points(within), {}, {}};
  std::vector<double>& x = result.x;
  x.insert(x.begin(), within.lower);
  x.push_back(within.upper);
  x.erase(std::unique(x.begin(), x.end()), x.end());
  result.y.resize(x.size());
  evaluate(x.data(), x.size(), result.y.data());
  for (const double at : x) {
    result.tolerance.push_back(rounding_error(std::clamp(at, domain_.lower, domain_.upper)));
  }
  return result;
}

std::vector<double> Curve::solve(double y, Interval within) const {
  if (!std::isfinite(y)) refuse("y must be finite, got ", y);
  const Outline points = outline(within);
  const std::vector<double>& x = points.x;
  const std::size_t count = x.size();
  const auto touches = [&](std::size_t i) {
    return std::abs(points.y[i] - y) <= points.tolerance[i];
  };

  std::vector<double> roots;
  std::vector<Bracket> crossings;
  for (std::size_t i = 0; i < count; ++i) {
    if (touches(i)) {
      const std::size_t first = i;
      while (i + 1 < count && touches(i + 1)) ++i;
      // Of the two doubles at a break, the break itself is the upper.
      const auto at = [&](std::size_t k) {
        if (k + 1 < count && are_neighbours(x[k], x[k + 1])) return x[k + 1];
        return std::abs(x[k]) == kLargest ? std::copysign(HUGE_VAL, x[k]) : x[k];
      };
      roots.insert(roots.end(), {at(first), at(i)});
    } else if (i + 1 < count && !touches(i + 1) && (points.y[i] < y) != (points.y[i + 1] < y)) {
      if (are_neighbours(x[i], x[i + 1])) {
        roots.push_back(x[i + 1]);
      } else {
        crossings.push_back({x[i], x[i + 1], points.y[i], points.y[i + 1], y});
      }
    }
  }
  const std::vector<double> crossed = find_roots(as_function(*this), crossings);
  roots.insert(roots.end(), crossed.begin(), crossed.end());
  std::sort(roots.begin(), roots.end());
  roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
  return roots;
}

void Curve::inverse(const double* y, std::size_t n, Interval within, double* x) const {
  const Outline points = outline(within);
  const double sign = points.y.back() < points.y.front() ? -1.0 : 1.0;
  std::size_t peak = 0;
  for (std::size_t i = 1; i < points.x.size(); ++i) {
    const double drop = sign * (points.y[peak] - points.y[i]);
    if (drop > points.tolerance[peak] + points.tolerance[i]) {
      refuse("the curve is not monotone, so it has no inverse; choose a monotone stretch with ",
             "within=(a, b), or use solve for every x");
    }
    if (drop < 0.0) peak = i;
  }
  if (sign * (points.y.back() - points.y.front()) <=
      points.tolerance.front() + points.tolerance.back()) {
    refuse("the curve is constant, not strictly monotone, so it has no inverse");
  }

  std::vector<double> grid = points.x;
  const double lower = std::clamp(domain_.lower, grid.front(), grid.back());
  const double upper = std::clamp(domain_.upper, grid.front(), grid.back());
  // Within the domain, a chord rounds no more than the curve's own values do.
  const bool straight = is_piecewise_straight() && lower == grid.front() && upper == grid.back() &&
                        std::isfinite(upper - lower) &&
                        std::isfinite(points.y.back() - points.y.front());
  const std::size_t steps = straight ? 1 : std::clamp<std::size_t>(n / 4, 1, kMostTableSteps);
  for (std::size_t i = 0; i <= steps; ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(steps);
    grid.push_back(std::clamp(lower * (1.0 - share) + upper * share, lower, upper));
  }
  const RisingTable table(*this, std::move(grid), sign);
  const CellIndex index({table.y.begin() + 1, table.y.end() - 1});
  const bool by_chords = straight && !table.skips_a_stretch;

  for_each_run(n, by_chords ? kNanosecondsPerChord : kNanosecondsPerRoot,
               [&](std::size_t begin, std::size_t end) {
                 const double least = table.y.front();
                 const double most = table.y.back();
                 std::vector<Bracket> brackets;
                 std::array<double, kBracketsAtOnce> targets;
                 std::array<std::uint32_t, kBracketsAtOnce> cells;
                 for (std::size_t at = begin; at < end; at += kBracketsAtOnce) {
                   const std::size_t count = std::min(kBracketsAtOnce, end - at);
                   for (std::size_t i = 0; i < count; ++i) {
                     targets[i] = sign * y[at + i];
                     if (!(targets[i] < least || targets[i] > most)) continue;
                     if (std::isinf(targets[i]) || targets[i] < least - points.tolerance.front() ||
                         targets[i] > most + points.tolerance.back()) {
                       refuse("the curve does not reach y = ", y[at + i], ": it runs from ",
                              points.y.front(), " to ", points.y.back(),
                              "; within=(a, b) searches elsewhere");
                     }
                     targets[i] = std::clamp(targets[i], least, most);
                   }
                   index.locate(targets.data(), count, cells.data());
                   if (by_chords) {
                     for (std::size_t i = 0; i < count; ++i)
                       x[at + i] = table.interpolate(cells[i], targets[i]);
                     continue;
                   }
                   brackets.clear();
                   for (std::size_t i = 0; i < count; ++i) {
                     const std::size_t k = cells[i];
                     brackets.push_back({table.x[k], table.x[k + 1], sign * table.y[k],
                                         sign * table.y[k + 1], sign * targets[i]});
                   }
                   const std::vector<double> roots = find_roots(as_function(*this), brackets);
                   for (std::size_t i = 0; i < roots.size(); ++i)
                     x[at + i] = std::isnan(y[at + i]) ? y[at + i] : roots[i];
                 }
               });
}

}  // namespace fastcurve::core
