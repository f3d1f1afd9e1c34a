// The first robustness weights, from the rows alone.
#pragma once

#include "drivers/reweighting/neighbours.hpp"

namespace fastcurve::core {

/// Sets rows.u() by the distance from straight lines through block medians.
Neighbours screen(OrderedRows& rows);

}  // namespace fastcurve::core
