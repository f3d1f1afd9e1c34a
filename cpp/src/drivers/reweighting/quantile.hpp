// Fits a quantile with any model. docs/quantiles.md gives the method and its reasons.
#pragma once

#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

std::shared_ptr<Fit> fit_quantile(const Model& model, Plan& plan, OrderedRows& rows,
                                  const Data& data);

}  // namespace fastcurve::core
