// A last step in Wide, for the power coefficients of few points.
#pragma once

#include "models/polynomial/summary.hpp"

namespace fastcurve::core {

/// Rounding moves a coefficient by 1e-16 of the terms that it is made of, and of the noise. Where
/// one is far smaller than those, this refines the solution on exact residuals of `points`: all
/// the summary's rows, with their true weights over 2^weight_exponent.
void polish(Summary& summary, const Points& points, int weight_exponent);

}  // namespace fastcurve::core
