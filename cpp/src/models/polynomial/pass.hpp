// One pass over the data, which builds A and T.
#pragma once

#include <optional>

#include "fastcurve/core/polynomial.hpp"
#include "linalg/matrix.hpp"
#include "rows/rows.hpp"

namespace fastcurve::core {

class ResidualTap;

/// What must be fixed before a pass. The pass sums the residuals from the pilot polynomial instead
/// of y, so it doubles as a step of refinement and its residual sum of squares does not cancel.
struct PassPlan {
  Points nodes;               // (K)
  NewtonBasis basis;          // newton_basis(nodes.x)
  std::vector<double> pilot;  // (K), in units of 1 / y_scale
  double y_scale = 1.0;       // powers of two that keep the sums in range
  double w_scale = 1.0;
  std::optional<Interval> chebyshev;  // if set, sum Chebyshev polynomials on this range: O(M) a row
  bool precise = false;               // as in simd::SumsTask; not with `chebyshev`
};

/// In the plan's Newton basis and the user's units, for r = y - pilot(x).
struct NormalEquations {
  WideMatrix A;  // (K, K): sum w N_i N_j
  WideVector T;  // (K): sum w N_i r
  Wide squares;  // sum w r^2
  std::int64_t n = 0;
  Interval domain;
  double chebyshev_condition = 1.0;  // by how much the Chebyshev sums magnify their rounding errors
};

/// Nothing if a sum is not finite or underflows: the data holds a bad value, or the plan does not
/// fit it.
std::optional<NormalEquations> run_pass(const Rows& rows, const PassPlan& plan,
                                        ResidualTap* tap = nullptr);

/// The chebyshev_condition that a pass over these points would find.
double predict_chebyshev_condition(const Points& sample, const PassPlan& plan);

}  // namespace fastcurve::core
