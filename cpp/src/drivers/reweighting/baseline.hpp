// Peaks that a curve is too stiff to follow lie to one side of it, and may cover most of the rows.
// Their feet are within the window, and would lift the curve.
#pragma once

#include "drivers/reweighting/iterate.hpp"

namespace fastcurve::core {

/// The curve between the peaks that `first`, the fit with the weights rows.u(), misses. Nothing if
/// it misses none, and then those weights are left as they were.
std::optional<Estimate> baseline_estimate(Plan& plan, OrderedRows& rows, const Fit& first,
                                          const Neighbours& neighbours);

}  // namespace fastcurve::core
