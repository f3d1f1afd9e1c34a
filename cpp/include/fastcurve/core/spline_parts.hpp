// A spline over data held in parts: each part gives a small summary, and summaries merge.
#pragma once

#include <functional>
#include <vector>

#include "fastcurve/core/spline.hpp"

namespace fastcurve::core {

/// A request or a summary, as it travels between processes of the same version.
using Packed = std::vector<double>;

/// Throws for a bad value.
Packed summarise_part(const Packed& request, const Data& part);
Packed merge_parts(const Packed& request, const std::vector<Packed>& summaries);

/// pass(request) gives the merged summaries of all parts. It is called once if the knots are given
/// or a grid of equal cells can hold them, and else once more for each set of knots that is tried.
SplineFit fit_spline_parts(const std::function<Packed(const Packed&)>& pass, Weighting weighting,
                           const SplineOptions& options);

}  // namespace fastcurve::core
