// The uncertainty of a fitted formula, from its Jacobian at the minimum.
#pragma once

#include <vector>

#include "fastcurve/core/formula_fit.hpp"
#include "models/formula/descent.hpp"

namespace fastcurve::formula {

/// Zeroes the column of each nonlinear parameter that has no effect on the curve, such as the rate
/// of a decay whose amplitude is rounding, or that of a step which falls between two points.
void drop_idle_columns(const Problem& problem, const Sample& sample, const Candidate& minimum,
                       Jacobian& jacobian, Triangle& t);

/// How many combinations of the parameters the data determine.
int rank_of(const Triangle& t);

/// Whether this minimum is one of the dead ends of a poor start: a parameter has lost its effect,
/// the nonlinear terms have shrunk into the noise, or two terms have merged and cancel.
bool is_degenerate(const Problem& problem, const Sample& sample, const Candidate& minimum,
                   const Triangle& t);

/// Column k of `t` belongs to the parameter order[k], and its weights are the true ones times
/// `root_scale` squared. `noise` is the standard deviation of a point of weight 1.
core::Uncertainty uncertainty_of(const core::FormulaCurve& curve, const Problem& problem,
                                 const Triangle& t, double root_scale, double noise);

}  // namespace fastcurve::formula
