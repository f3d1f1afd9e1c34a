#include "linalg/qr.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <numeric>

namespace fastcurve::core {
namespace {

// QR errs by rounding of the heaviest unknown, in the norm that scales A. An unknown whose column
// is lighter by more than this power of two could lose digits to that, as under weights far apart.
constexpr int kMostGrading = 20;
// Up to this condition, Cholesky in Wide cannot break down.
constexpr double kMostCholeskyCondition = 1e14;

template <class Matrix>
using Qr = Eigen::ColPivHouseholderQR<Matrix>;

// Eigen's own solve() drops the columns whose pivots are below eps times the largest. Here small
// pivots are meaningful, so the factors are applied directly.

/// v = H_k v, for the k-th Householder reflection.
template <class Matrix, class Scalar>
void reflect(const Qr<Matrix>& qr, Eigen::Index k, Scalar* v) {
  const Matrix& packed = qr.matrixQR();
  Scalar along = v[k];
  for (Eigen::Index i = k + 1; i < packed.rows(); ++i) along += packed(i, k) * v[i];
  along *= qr.hCoeffs()[k];
  v[k] -= along;
  for (Eigen::Index i = k + 1; i < packed.rows(); ++i) v[i] -= packed(i, k) * along;
}

/// Overwrites the head of b with the solution in pivot order, and its tail with that of Q^T b.
template <class Matrix, class Scalar>
void solve_in_place(const Qr<Matrix>& qr, Scalar* b) {
  const Matrix& r = qr.matrixQR();
  for (Eigen::Index k = 0; k < r.cols(); ++k) reflect(qr, k, b);
  for (Eigen::Index k = r.cols() - 1; k >= 0; --k) {
    b[k] /= r(k, k);
    for (Eigen::Index i = 0; i < k; ++i) b[i] -= r(i, k) * b[k];
  }
}

double pivot_ratio(const Qr<Eigen::MatrixXd>& qr) {
  return qr.maxPivot() / qr.matrixQR().diagonal().cwiseAbs().minCoeff();
}

}  // namespace

double condition(const Eigen::MatrixXd& a) { return pivot_ratio(a.colPivHouseholderQr()); }

NormalSolution solve_normal(const WideMatrix& A, const WideVector& T, int refinements) {
  const Eigen::Index n = A.rows();
  Eigen::VectorXi shift(n);
  for (Eigen::Index i = 0; i < n; ++i) shift[i] = -((A(i, i).exponent() + 1) >> 1);
  Eigen::MatrixXd scaled(n, n);
  for (Eigen::Index j = 0; j < n; ++j) {
    for (Eigen::Index i = 0; i <= j; ++i) {
      scaled(i, j) = scaled(j, i) = static_cast<double>(ldexp(A(i, j), shift[i] + shift[j]));
    }
  }
  const Qr<Eigen::MatrixXd> qr = scaled.colPivHouseholderQr();

  NormalSolution solution{WideVector(n), pivot_ratio(qr)};
  if (shift.maxCoeff() - shift.minCoeff() > kMostGrading &&
      solution.condition <= kMostCholeskyCondition) {
    const WideMatrix inverse = invert_upper(cholesky(A));
    solution.x = product(inverse, product(WideMatrix(inverse.transpose()), T));
    return solution;
  }
  WideVector residual = T;
  Eigen::VectorXd step(n);
  for (int round = 0;; ++round) {
    const int size =
        largest_exponent(n, [&](Eigen::Index i) { return ldexp(residual[i], shift[i]); });
    for (Eigen::Index i = 0; i < n; ++i) {
      step[i] = static_cast<double>(ldexp(residual[i], shift[i] - size));
    }
    solve_in_place(qr, step.data());
    for (Eigen::Index k = 0; k < n; ++k) {
      const Eigen::Index j = qr.colsPermutation().indices()[k];
      const Wide change = ldexp(Wide(step[k]), shift[j] + size);
      solution.x[j] += change;
      for (Eigen::Index i = 0; round < refinements && i < n; ++i)
        residual[i].add_product(-A(i, j), change);
    }
    if (round == refinements) return solution;
  }
}

LeastSquaresSolution solve_least_squares(const WideMatrix& a, const WideVector& b) {
  const Eigen::Index rows = a.rows();
  const Eigen::Index cols = a.cols();
  // With the largest rows first, pivoted QR errs in each row by eps times that row's own size (Cox
  // and Higham, 1998).
  std::vector<int> size(rows);
  for (Eigen::Index i = 0; i < rows; ++i) {
    size[i] = largest_exponent(cols, [&](Eigen::Index j) { return a(i, j); });
  }
  Eigen::VectorXi order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int i, int j) { return size[i] > size[j]; });
  WideMatrix sorted(rows, cols);
  for (Eigen::Index i = 0; i < rows; ++i) sorted.row(i) = a.row(order[i]);
  const Qr<WideMatrix> qr = sorted.colPivHouseholderQr();

  // v becomes Q v, in the original order of the rows.
  const auto expand = [&](WideVector v) {
    for (Eigen::Index k = cols - 1; k >= 0; --k) reflect(qr, k, v.data());
    WideVector unsorted(rows);
    unsorted(order) = v;
    return unsorted;
  };
  const auto& pivots = qr.colsPermutation().indices();
  LeastSquaresSolution solution{
      WideVector(cols), {}, WideMatrix(rows, cols), WideMatrix(cols, cols)};
  WideVector rotated = b(order);
  solve_in_place(qr, rotated.data());
  solution.x(pivots) = rotated.head(cols);
  rotated.head(cols).setZero();
  solution.residual = expand(rotated);
  for (Eigen::Index j = 0; j < cols; ++j) solution.q.col(j) = expand(WideVector::Unit(rows, j));
  solution.factor = qr.colsPermutation() * invert_upper(qr.matrixQR().topRows(cols));
  return solution;
}

}  // namespace fastcurve::core
