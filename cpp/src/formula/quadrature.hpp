// Integrals of curves that have no closed form.
#pragma once

#include <vector>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::formula {

/// From the first to the last of the ascending `edges`, between which the curve is smooth. Throws
/// if the integral does not exist.
double integrate(const core::Curve& curve, const std::vector<double>& edges);

}  // namespace fastcurve::formula
