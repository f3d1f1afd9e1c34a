// Smoothing that changes along x: a lambda for each equation of a separate_penalty.
#pragma once

#include <vector>

#include "models/spline/criterion.hpp"
#include "models/spline/detail.hpp"

namespace fastcurve::core {

inline double scaled_range(const SplineBasis& basis) {
  return (basis.knots.back() - basis.knots.front()) * basis.scale();
}

/// Under which rows of this total weight, over this length of scaled x, get about one polynomial.
double lambda_of_length(double weight, double length, int order);

/// Beyond this lambda, a penalty of this order leaves nothing free.
double stiffest(const CellData& data, const SplineBasis& basis, int order);

/// Lambda under which the curve bends over the lengths of this detail.
std::vector<double> lambda_for(const CellData& data, const SplineBasis& basis, const Detail& detail,
                               int order);

/// Lowers lambda between the two x of each jump, so that the curve takes it there.
void free_jumps(std::vector<double>& lambda, const CellData& data, const SplineBasis& basis,
                const std::vector<Interval>& jumps);

/// One step of Fellner and Schall towards the restricted likelihood's maximum, taken within a
/// moving window of this many degrees of freedom. `trial` is the fit at `lambda`.
void adapt(std::vector<double>& lambda, const Trial& trial, const Criterion& criterion,
           double window, double most);

}  // namespace fastcurve::core
