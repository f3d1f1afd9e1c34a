// Choosing a polynomial's degree.
#pragma once

#include "inference/residual_cells.hpp"
#include "models/polynomial/problem.hpp"

namespace fastcurve::core {

/// Drops the free coefficients that the data does not support. `residuals`, unless null, are those
/// of the summary's own solution.
void choose_degree(Problem& problem, const Summary& summary, const Wide& total_squares,
                   const ResidualCells* residuals, NoiseMode mode);

}  // namespace fastcurve::core
