// Reweighting settles on the answer nearest to its start, so it is run from several. This finds the
// starts, and chooses among the answers.
#pragma once

#include "drivers/reweighting/iterate.hpp"

namespace fastcurve::core {

/// Leaves its weights in rows.u(). Nothing if no weights give a fit.
std::optional<Estimate> best_estimate(Plan& plan, OrderedRows& rows, Flexibility flexibility);

}  // namespace fastcurve::core
