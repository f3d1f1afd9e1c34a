// Iteratively reweighted least squares, with the scale estimated along the way.
#pragma once

#include <optional>

#include "drivers/reweighting/neighbours.hpp"

namespace fastcurve::core {

struct Estimate {
  std::shared_ptr<Fit> fit;
  Robustness rule;
  double scale;  // of the weighted residuals; NaN if no degree of freedom is left
};

inline constexpr int kMostIterations = 24;

/// Reweights and refits until the weights settle, and lets the model search anew at the end. `fit`
/// is that with the weights in rows.u(), or null if they give none, and `searched` tells whether
/// its solve was a search. Nothing if no weights give a fit.
std::optional<Estimate> iterate(Plan& plan, OrderedRows& rows, const Neighbours& neighbours,
                                std::shared_ptr<Fit> fit, bool searched);

}  // namespace fastcurve::core
