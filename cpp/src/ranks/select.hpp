// Medians by selection.
#pragma once

#include <cstddef>

namespace fastcurve::core {

inline double midpoint(double a, double b) { return a == b ? a : 0.5 * a + 0.5 * b; }

/// The median of n >= 1 values, none NaN. `scratch` holds n doubles, and may be `values` itself.
double median(const double* values, std::size_t n, double* scratch);

}  // namespace fastcurve::core
