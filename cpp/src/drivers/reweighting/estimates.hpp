// Reweighting settles on the answer nearest to its start, so it is run from several. This finds the
// starts, and chooses among the answers.
#pragma once

#include "drivers/reweighting/iterate.hpp"

namespace fastcurve::core {

/// Its fit is that of the last call of `least_squares` that returned. Nothing if none did.
std::optional<Estimate> best_estimate(OrderedRows& rows, Flexibility flexibility,
                                      const LeastSquares& least_squares);

}  // namespace fastcurve::core
