// The classical smoothing spline, a cubic with a knot at every x, in two sweeps over the rows.
#pragma once

#include <optional>

#include "models/spline/source.hpp"

namespace fastcurve::core {

/// The fit that `choose` would lead to. Nothing unless the options give such knots and a number as
/// smoothing, and the spacing and the weights are tame enough for these sweeps.
std::optional<SplineFit> fit_natural(const Rows& all, const SplineSource& source,
                                     const SplineOptions& options);

}  // namespace fastcurve::core
