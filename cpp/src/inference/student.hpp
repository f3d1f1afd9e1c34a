#pragma once

namespace fastcurve::core {

/// The t with P(|T| < t) = level, for Student's T. `freedom` > 0 may be fractional, or infinite for
/// the normal distribution.
double two_sided_t(double level, double freedom);

}  // namespace fastcurve::core
