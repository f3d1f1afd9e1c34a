// Plain loops: Eigen's blocked kernels gain nothing on Wide, and take long to compile.
#include "linalg/matrix.hpp"

namespace fastcurve::core {
namespace {

template <class Dense>
Dense multiply(const WideMatrix& a, const Dense& b) {
  Dense result(a.rows(), b.cols());
  for (Eigen::Index j = 0; j < b.cols(); ++j) {
    for (Eigen::Index k = 0; k < b.rows(); ++k) {
      const Wide factor = b(k, j);
      if (factor.is_zero()) continue;
      for (Eigen::Index i = 0; i < a.rows(); ++i) result(i, j).add_product(a(i, k), factor);
    }
  }
  return result;
}

}  // namespace

WideMatrix product(const WideMatrix& a, const WideMatrix& b) { return multiply(a, b); }
WideVector product(const WideMatrix& a, const WideVector& b) { return multiply(a, b); }

Wide dot(const WideVector& a, const WideVector& b) {
  Wide sum;
  for (Eigen::Index i = 0; i < a.size(); ++i) sum.add_product(a[i], b[i]);
  return sum;
}

WideMatrix congruent(const WideMatrix& a, const WideMatrix& g) {
  const WideMatrix half = product(a, g);
  WideMatrix result(g.cols(), g.cols());
  for (Eigen::Index i = 0; i < g.cols(); ++i) {
    for (Eigen::Index k = 0; k < g.rows(); ++k) {
      if (g(k, i).is_zero()) continue;
      for (Eigen::Index j = i; j < g.cols(); ++j) result(j, i).add_product(g(k, i), half(k, j));
    }
    for (Eigen::Index j = i; j < g.cols(); ++j) result(i, j) = result(j, i);
  }
  return result;
}

WideMatrix cholesky(const WideMatrix& a) {
  WideMatrix r(a.rows(), a.cols());
  r.triangularView<Eigen::Upper>() = a;
  // Row by row, so that the updates of the inner loop do not wait for each other.
  for (Eigen::Index k = 0; k < a.rows(); ++k) {
    r(k, k) = sqrt(r(k, k));
    const Wide inverse = 1.0 / r(k, k);
    for (Eigen::Index j = k + 1; j < a.cols(); ++j) {
      r(k, j) *= inverse;
      const Wide factor = -r(k, j);
      for (Eigen::Index i = k + 1; i <= j; ++i) r(i, j).add_product(r(k, i), factor);
    }
  }
  return r;
}

WideMatrix invert_upper(const WideMatrix& r) {
  WideMatrix inverse(r.rows(), r.cols());
  for (Eigen::Index j = 0; j < r.cols(); ++j) {
    inverse(j, j) = 1.0 / r(j, j);
    for (Eigen::Index k = 0; k < j; ++k) {
      const Wide factor = -r(k, j) * inverse(j, j);
      for (Eigen::Index i = 0; i <= k; ++i) inverse(i, j).add_product(inverse(i, k), factor);
    }
  }
  return inverse;
}

}  // namespace fastcurve::core
