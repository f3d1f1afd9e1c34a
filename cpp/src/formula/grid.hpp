// Where a formula must be looked at so that nothing of its shape is missed.
#pragma once

#include <vector>

#include "fastcurve/core/curve.hpp"
#include "formula/compiled.hpp"

namespace fastcurve::formula {

struct Grid {
  /// Ascending, from one end of the range to the other. From each to the next, no inner part of the
  /// formula changes sign, or swings by more than a fraction of a period.
  std::vector<double> x;
  /// The doubles on both sides of each possible corner, jump, pole or edge of the defined range.
  std::vector<double> breaks;
};

/// `within` is finite. Throws if the formula swings there too often to be followed.
Grid resolve(const Expression& expression, const double* parameters, core::Interval domain,
             core::Interval within);

/// As core::Curve defines them.
std::vector<double> turning_points(const Expression& expression, const double* parameters,
                                   core::Interval domain, core::Interval within);

}  // namespace fastcurve::formula
