// All that a spline fit asks of its data, wherever that is held.
#pragma once

#include <functional>

#include "cells/cell_factors.hpp"
#include "fastcurve/core/spline.hpp"

namespace fastcurve::core {

struct SplineSource {
  Survey survey;  // of at least one row
  Weighting weighting = Weighting::none;
  /// spaced_by_rank of all the data, or near it.
  std::function<std::vector<double>(std::size_t count)> quantiles;
  /// factor_cells over all the data, in the survey's units.
  std::function<Band(const Cells&)> factors;
};

/// The options must have passed check_spline_options.
SplineFit fit_source(const SplineSource& source, const SplineOptions& options);

}  // namespace fastcurve::core
