// Choosing a Newton basis for data, and moving between bases.
#pragma once

#include "fastcurve/core/polynomial.hpp"
#include "linalg/matrix.hpp"
#include "rows/rows.hpp"

namespace fastcurve::core {

/// Up to `count` of the points, with distinct x, each maximising sqrt(w) |prod (x - earlier x)|:
/// the pivots of Gaussian elimination on the Vandermonde matrix. Fewer come back only if there are
/// no more distinct x.
Points leja_points(const Points& points, int count);

/// The basis of degree x.size() - 1 on all but the last of these nodes, scaled so that N_k(x[k]) is
/// of order one.
NewtonBasis newton_basis(const std::vector<double>& x);

/// Column j holds the coefficients of basis function j in another family P_0, P_1, ...:
/// powers of x,
WideMatrix in_powers(const NewtonBasis& basis);
/// the Chebyshev polynomials T_k((x - centre) / radius),
WideMatrix in_chebyshev(const NewtonBasis& basis, const Wide& centre, const Wide& radius);
/// or the functions of `other`, which is built on `nodes`. A function of a higher degree than
/// `other` has is replaced by the one that agrees with it at those nodes.
WideMatrix in_newton(const NewtonBasis& basis, const NewtonBasis& other,
                     const std::vector<double>& nodes);

/// (x.size(), basis.size()): N_k(x[i]).
WideMatrix values_at(const NewtonBasis& basis, const std::vector<double>& x);

/// in_powers(basis) coef, in O(M^2) without the matrix.
WideVector power_coefficients(const NewtonBasis& basis, WideVector coef);

}  // namespace fastcurve::core
