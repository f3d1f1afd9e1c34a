// The roughness of a spline, as equations in its coefficients. Equation j starts at coefficient j,
// and there are as many fewer than coefficients as the order of the derivative.
#pragma once

#include <vector>

#include "fastcurve/core/spline.hpp"
#include "models/spline/problem.hpp"

namespace fastcurve::core {

/// The derivative that the plain penalty squares, and so the degrees of freedom that it leaves.
inline int penalty_order(int degree) { return degree == 1 ? 1 : 2; }

inline bool is_penalised(const SplineOptions& options) {
  return !options.smoothing || options.smoothing->value != 0.0 || options.smoothing->local;
}

/// The exact integral of that derivative's square.
std::vector<Equation> plain_penalty(const SplineBasis& basis);

struct PenaltyForm {
  int order = 2;
  bool by_rank = false;

  /// The caller's smoothing is lambda times 2 to this power.
  int exponent(const SplineBasis& basis, const CellUnits& units) const;
};

/// One equation for each B-spline of the derivative: its coefficient, weighted by its area. Each
/// speaks for one place, and so can have a lambda of its own.
std::vector<Equation> separate_penalty(const SplineBasis& basis, const CellData& data,
                                       PenaltyForm form);

/// Those places.
std::vector<double> penalty_places(const SplineBasis& basis, int order);

/// In the caller's units, from a lambda for each equation of separate_penalty.
LocalPenalty to_local_penalty(const SplineBasis& basis, const CellUnits& units, PenaltyForm form,
                              const std::vector<double>& lambda);

/// The reverse, on any knots: the equations, each times its lambda.
std::vector<Equation> from_local_penalty(const SplineBasis& basis, const CellData& data,
                                         const CellUnits& units, const LocalPenalty& local);

/// The penalty for the bands of a fit under a local one. The data has only failed to refute its
/// lambda, so the bands allow for a rougher curve, and more so in gaps that ranks do not see.
std::vector<Equation> doubted_penalty(const SplineBasis& basis, PenaltyForm form,
                                      std::vector<Equation> rows);

}  // namespace fastcurve::core
