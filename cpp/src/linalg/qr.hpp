// The solves by Eigen's colPivHouseholderQr, kept in one translation unit for its compile time.
#pragma once

#include "linalg/matrix.hpp"

namespace fastcurve::core {

/// The ratio of the largest to the smallest pivot: within a small factor of the condition number.
double condition(const Eigen::MatrixXd& a);

struct NormalSolution {
  WideVector x;
  double condition;  // of A scaled to a unit diagonal
};

/// Enough steps to reach Wide's precision from a condition number of 1e5.
inline constexpr int kFullRefinement = 2;

/// Solves A x = T for positive definite A: a QR of A rounded to double, then `refinements` steps
/// with residuals in Wide, each of which gains 16 - log10(condition) digits. If the diagonal spans
/// many orders of magnitude, Cholesky takes over, as it keeps the digits of each unknown.
NormalSolution solve_normal(const WideMatrix& A, const WideVector& T, int refinements);

struct LeastSquaresSolution {
  WideVector x;
  WideVector residual;  // b - a x, accurate in each row even where that difference cancels
  WideMatrix q;         // (rows, cols), orthonormal columns
  WideMatrix factor;    // (cols, cols): a factor = q, so factor factor^T = (a^T a)^-1
};

/// Minimises |a x - b| for `a` of full column rank, whose rows may differ in size without limit.
LeastSquaresSolution solve_least_squares(const WideMatrix& a, const WideVector& b);

}  // namespace fastcurve::core
