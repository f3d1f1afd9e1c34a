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
      if (factor == 0.0) continue;
      for (Eigen::Index i = 0; i < a.rows(); ++i) result(i, j) += a(i, k) * factor;
    }
  }
  return result;
}

}  // namespace

WideMatrix product(const WideMatrix& a, const WideMatrix& b) { return multiply(a, b); }
WideVector product(const WideMatrix& a, const WideVector& b) { return multiply(a, b); }

Wide dot(const WideVector& a, const WideVector& b) {
  Wide sum;
  for (Eigen::Index i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

WideMatrix congruent(const WideMatrix& a, const WideMatrix& g) {
  const WideMatrix half = product(a, g);
  WideMatrix result(g.cols(), g.cols());
  for (Eigen::Index i = 0; i < g.cols(); ++i) {
    for (Eigen::Index k = 0; k < g.rows(); ++k) {
      if (g(k, i) == 0.0) continue;
      for (Eigen::Index j = i; j < g.cols(); ++j) result(j, i) += g(k, i) * half(k, j);
    }
    for (Eigen::Index j = i; j < g.cols(); ++j) result(i, j) = result(j, i);
  }
  return result;
}

WideMatrix cholesky(const WideMatrix& a) {
  WideMatrix r(a.rows(), a.cols());
  for (Eigen::Index j = 0; j < a.cols(); ++j) {
    for (Eigen::Index i = 0; i <= j; ++i) {
      Wide rest = a(i, j);
      for (Eigen::Index k = 0; k < i; ++k) rest -= r(k, i) * r(k, j);
      r(i, j) = i < j ? rest / r(i, i) : sqrt(rest);
    }
  }
  return r;
}

WideMatrix invert_upper(const WideMatrix& r) {
  WideMatrix inverse(r.rows(), r.cols());
  for (Eigen::Index j = 0; j < r.cols(); ++j) {
    inverse(j, j) = 1.0 / r(j, j);
    for (Eigen::Index i = 0; i < j; ++i) {
      Wide sum;
      for (Eigen::Index k = i; k < j; ++k) sum += inverse(i, k) * r(k, j);
      inverse(i, j) = -sum * inverse(j, j);
    }
  }
  return inverse;
}

}  // namespace fastcurve::core
