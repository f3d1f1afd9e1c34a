// All that a polynomial fit needs to know of its data, in O(M^2) numbers.
#pragma once

#include <cstdint>

#include "fastcurve/core/curve_fitting.hpp"
#include "linalg/matrix.hpp"
#include "rows/rows.hpp"

namespace fastcurve::core {

/// The polynomial with coefficients b in `basis` has the weighted residual sum of squares
/// rss + (b - solution)^T A (b - solution).
struct Summary {
  Points nodes;         // (K): M + 1 Leja points, or every distinct x if there are fewer; y unused
  NewtonBasis basis;    // on all but the last of the nodes
  WideMatrix A;         // (K, K): sum w N_i N_j
  WideVector solution;  // (K): A^-1 T, for T = sum w N_i y
  Wide rss;
  std::int64_t n = 0;
  Interval domain;
  Weighting weighting = Weighting::none;

  /// (K, other.size()): the functions of `other` in this basis, as far as the data can tell.
  WideMatrix express(const NewtonBasis& other) const;
  /// The residual sum of squares for coefficients b.
  Wide squares(const WideVector& b) const;
  /// That of the best constant.
  Wide total_squares() const;
  /// The solution's; null if it is too large for doubles.
  std::shared_ptr<const Polynomial> curve() const;
};

class ResidualTap;

/// Reads the data, in one pass where a sample can predict a good basis. Throws for a bad value.
/// The result has n = 0 and no nodes if no row counts.
Summary summarise(const Data& data, int degree, ResidualTap* tap = nullptr);

/// The summary of both sets of rows, neither empty.
Summary merged(const Summary& a, const Summary& b, int degree);

SummaryState to_state(const Summary& summary);
/// Throws unless the state could have come from a summary of this degree.
Summary from_state(const SummaryState& state, int degree);

}  // namespace fastcurve::core
