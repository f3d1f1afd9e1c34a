// Makes any model robust. docs/robust.md gives the method and its reasons.
#pragma once

#include <functional>
#include <optional>

#include "fastcurve/core/model.hpp"

namespace fastcurve::core {

/// Nothing if the rows cannot determine the fit.
using LeastSquares = std::function<std::optional<Fit>(const Data&)>;

/// Plans the model once, and solves it on reweighted copies of the data.
std::shared_ptr<Fit> reweight(const Model& model, const Data& data);

}  // namespace fastcurve::core
