// Fits a quantile with any model. docs/quantiles.md gives the method and its reasons.
#pragma once

#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

/// Null if the rows determine no curve.
std::shared_ptr<Fit> fit_quantile(const Model& model, Plan& plan, OrderedRows& rows);

}  // namespace fastcurve::core
