// The ranges of the data, from which the cell sums take their end edges and their units.
#pragma once

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>

#include "fastcurve/core/curve.hpp"
#include "rows/rows.hpp"

namespace fastcurve::core {

inline Interval hull(Interval a, Interval b) {
  return {std::min(a.lower, b.lower), std::max(a.upper, b.upper)};
}

/// Brings y and the weights near 1: sums are over (y - level) y_scale, with the true weights
/// divided by 2^weight_exponent.
struct CellUnits {
  double level = 0.0;
  double y_scale = 1.0;  // a power of two
  int weight_exponent = 0;
};

/// Of the rows that count. With none, the intervals are empty: lower > upper.
struct Survey {
  std::int64_t n = 0;
  Interval x{HUGE_VAL, -HUGE_VAL};
  Interval y{HUGE_VAL, -HUGE_VAL};
  int weight_exponent = INT_MIN;  // of the largest true weight

  void add(const Survey& other);

  /// Under these, |y| and the weights are below 2, and constant y is exactly 0. Needs n > 0.
  CellUnits units() const;
};

/// One pass at the speed of memory. Throws for the first bad value.
Survey survey(const Rows& rows);

/// Throws the error for a later pass that contradicts an earlier one.
[[noreturn]] void refuse_changed_data();

}  // namespace fastcurve::core
