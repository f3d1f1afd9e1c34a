// The table's x, y and weights, which are near 1 whatever the caller's.
#pragma once

#include <algorithm>
#include <cmath>

#include "linalg/scaling.hpp"
#include "rows/survey.hpp"

namespace fastcurve::core::segments {

/// Of the largest weight. A lighter row would count for no less, but its products would underflow.
inline constexpr double kLightestWeight = 1e-200;

struct Units {
  explicit Units(const Survey& found)
      : x_scale(unit_scale(found.x.upper / 2 - found.x.lower / 2)), y(found.units()) {
    // Subtracting an end is exact if the other is within a factor of 2, and needless otherwise.
    const double nearest = std::clamp(0.0, found.x.lower, found.x.upper);
    x_shift = found.x.upper - found.x.lower <= std::abs(nearest) ? nearest * x_scale : 0.0;
    domain = {to_table(found.x.lower), to_table(found.x.upper)};
    y.level = std::clamp(0.0, found.y.lower, found.y.upper);  // no outlier can round the other y
    y.weight_exponent -= y.weight_exponent % 2;
  }

  /// Exact both ways for the data's x.
  double to_table(double x) const { return x * x_scale - x_shift; }
  double to_caller(double x) const { return (x + x_shift) / x_scale; }
  double y_to_table(double value) const { return value * y.y_scale - y.level * y.y_scale; }
  double y_to_caller(double value) const { return (value + y.level * y.y_scale) / y.y_scale; }
  /// A true RSS is one in these units times 2 to this power.
  int rss_exponent() const { return y.weight_exponent - 2 * exponent_of(y.y_scale); }
  /// For a weight in the tiles of these rows.
  double weight_scale(const Rows& rows) const {
    return power_of_two(rows.weight_exponent() - y.weight_exponent);
  }

  double x_scale;
  double x_shift;
  Interval domain;  // in these units
  CellUnits y;      // its weight exponent is even
};

}  // namespace fastcurve::core::segments
