// All that a polynomial fit needs to know of its data, in O(M^2) numbers.
#pragma once

#include <cstdint>

#include "fastcurve/core/polynomial.hpp"
#include "input/rows.hpp"
#include "linalg/matrix.hpp"

namespace fastcurve::core {

/// The polynomial with coefficients b in `basis` has the weighted residual sum of squares
/// rss + (b - solution)^T A (b - solution).
struct Summary {
  Points nodes;         // (K): M + 1 Leja points, or every distinct x if there are fewer
  NewtonBasis basis;    // newton_basis(nodes.x)
  WideMatrix A;         // (K, K): sum w N_i N_j
  WideVector solution;  // (K): A^-1 T, for T = sum w N_i y
  Wide rss;
  std::int64_t n = 0;
  Interval domain;
  Weighting weighting = Weighting::none;
};

/// Reads the data, in one pass where a sample can predict a good basis. Throws for a bad value.
/// The result has n = 0 and no nodes if no row counts.
Summary summarise(const Data& data, int degree);

}  // namespace fastcurve::core
