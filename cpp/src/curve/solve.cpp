// Every x at which a curve has a value, from its turning points.
#include <algorithm>
#include <cmath>

#include "curve/outline.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {

std::vector<double> Curve::solve(double y, Interval within) const {
  if (!std::isfinite(y)) refuse("y must be finite, got ", y);
  std::unique_ptr<const Outline> space;
  return outline(within, space).roots(*this, y);
}

std::vector<double> Curve::Outline::roots(const Curve& curve, double target) const {
  const std::size_t count = x.size();
  const auto touches = [&](std::size_t i) { return std::abs(y[i] - target) <= tolerance[i]; };

  std::vector<double> found;
  std::vector<Bracket> crossings;
  for (std::size_t i = 0; i < count; ++i) {
    if (touches(i)) {
      const std::size_t first = i;
      while (i + 1 < count && touches(i + 1)) ++i;
      // Of the two doubles at a break, the break itself is the upper.
      const auto at = [&](std::size_t k) {
        if (k + 1 < count && are_neighbours(x[k], x[k + 1])) return x[k + 1];
        return std::abs(x[k]) == kLargestDouble ? std::copysign(HUGE_VAL, x[k]) : x[k];
      };
      found.insert(found.end(), {at(first), at(i)});
    } else if (i + 1 < count && !touches(i + 1) && !is_broken(i) &&
               (y[i] < target) != (y[i + 1] < target)) {
      if (are_neighbours(x[i], x[i + 1])) {
        found.push_back(x[i + 1]);
      } else {
        crossings.push_back({x[i], x[i + 1], y[i], y[i + 1], target});
      }
    }
  }
  const std::vector<double> crossed = find_roots(as_function(curve), crossings);
  found.insert(found.end(), crossed.begin(), crossed.end());
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace fastcurve::core
