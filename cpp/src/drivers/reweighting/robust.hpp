// Fits any model under a loss other than least squares. docs/robust.md and docs/quantiles.md give
// the methods and their reasons.
#pragma once

#include "fastcurve/core/model.hpp"

namespace fastcurve::core {

/// Plans the model once, and solves it on reweighted copies of the data.
std::shared_ptr<Fit> reweight(const Model& model, const Data& data);

}  // namespace fastcurve::core
