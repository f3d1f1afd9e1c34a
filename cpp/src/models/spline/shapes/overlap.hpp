// How far the B-splines of a trend and those of a cycle explain the same rows.
#pragma once

#include <Eigen/Core>

#include "fastcurve/core/cyclic.hpp"
#include "models/spline/basis.hpp"
#include "rows/survey.hpp"

namespace fastcurve::core {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// (trend.size(), cycle.size()): sum w B_i(x) C_j(phase(x)), with the weights in these units.
RowMatrix overlap(const Rows& rows, const CellUnits& units, const SplineBasis& trend,
                  const SplineBasis& cycle, const Phase& phase);

}  // namespace fastcurve::core
