// What double precision leaves of a spline. Detail within tight clusters of x, or weights far
// apart, can call for swings that drown the curve in their rounding.
#pragma once

#include <optional>

#include "models/spline/problem.hpp"

namespace fastcurve::core {

/// Rounding with this share of the residual sum of squares changes it by 0.02% at the very most.
inline constexpr double kUnseenShareOfRss = 1e-8;

[[noreturn]] void refuse_as_lost();

/// A bound on the weighted sum of squares by which rounding moves the curve at the data. Nothing if
/// it would show beside the curve's statistical error.
std::optional<double> rounding_of(const CellData& data, const SplineProblem& problem,
                                  const SplineSolution& solution);

}  // namespace fastcurve::core
