// From the textbook's errors of any least-squares fit to errors that hold under its noise.
#pragma once

#include "fastcurve/core/fit.hpp"
#include "fastcurve/core/options.hpp"
#include "inference/residual_cells.hpp"

namespace fastcurve::core {

/// Whether the residuals of rows so weighted can change the errors.
inline bool examines_noise(NoiseMode mode, Weighting weighting) {
  return mode == NoiseMode::correlated ||
         (mode == NoiseMode::automatic && weighting != Weighting::sigma);
}

/// How many cells many rows are summed in, for a curve of so many degrees of freedom.
std::size_t residual_cell_count(double edf);

/// The cells by which the noise of a curve is judged, which `n` of the rows count for.
ResidualCells residuals_of(const Curve& curve, const Rows& rows, std::int64_t n, double edf);

/// The fit with the same curve and statistics, and errors for the noise that its residuals on these
/// rows show. Few rows are copied and many are summed now; the rest waits until errors are wanted.
Fit with_noise(const Fit& fit, const Data& data, NoiseMode mode);

/// The same for a caller who has summed the residuals.
Fit with_noise(const Fit& fit, ResidualCells residuals, NoiseMode mode);

}  // namespace fastcurve::core
