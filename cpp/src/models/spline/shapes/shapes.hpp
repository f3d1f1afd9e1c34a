// Where shapes, bounds and cycles join the spline.
#pragma once

#include "models/spline/source.hpp"

namespace fastcurve::core {

/// Moves the solution to the best with the shape and the bounds. Its edf and its covariance stay
/// those of the free fit.
void constrain(Choice& choice, const CellUnits& units, const ShapeOptions& shape);

/// The straight ends turn flat where they meet a bound.
void stop_at_bounds(Pieces& pieces, Interval bounds);

/// For options with a period, and with a season. They keep a reference to the options.
std::unique_ptr<Plan> plan_periodic(const SplineOptions& options, const Data& data);
std::unique_ptr<Plan> plan_seasonal(const SplineOptions& options, const Data& data);

}  // namespace fastcurve::core
