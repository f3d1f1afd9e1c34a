// The automatic smoothing: a few candidates, and one criterion that chooses among them.
#pragma once

#include "models/spline/detail.hpp"

namespace fastcurve::core {

Choice choose_smoothing(const SplineSource& source, CellData data, std::vector<double> knots,
                        const Scatter& scatter, const Detail& detail);

}  // namespace fastcurve::core
