// Standard errors and bands of a chain, in the caller's units.
#pragma once

#include "fastcurve/core/fit.hpp"
#include "models/segments/profile.hpp"
#include "models/segments/units.hpp"

namespace fastcurve::core::segments {

/// For each segment, a line whose variances are those of the fitted one. To first order, a searched
/// knot lets its two segments part, so each then has only its own points.
std::vector<Line> error_lines(const Table& table, const Knots& knots, bool searched);

/// `knots` are in the caller's units, and `noise` is Statistics::noise().
Uncertainty uncertainty_of(const std::vector<Line>& lines, const std::vector<double>& knots,
                           const std::vector<double>& values, const Profile& profile,
                           const Units& units, double noise, bool searched);

}  // namespace fastcurve::core::segments
