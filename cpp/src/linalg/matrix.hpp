// Eigen matrices of Wide.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "linalg/wide.hpp"

template <>
struct Eigen::NumTraits<fastcurve::core::Wide> : Eigen::GenericNumTraits<fastcurve::core::Wide> {
  enum { IsSigned = 1, RequireInitialization = 1, ReadCost = 3, AddCost = 12, MulCost = 24 };
  static Real epsilon() { return 0x1p-104; }
  static Real dummy_precision() { return 0x1p-90; }
  static int digits10() { return 31; }
};

namespace fastcurve::core {

using WideMatrix = Eigen::Matrix<Wide, Eigen::Dynamic, Eigen::Dynamic>;
using WideVector = Eigen::Matrix<Wide, Eigen::Dynamic, 1>;

/// a b, skipping the zeros of b, which is often triangular.
WideMatrix product(const WideMatrix& a, const WideMatrix& b);
WideVector product(const WideMatrix& a, const WideVector& b);
Wide dot(const WideVector& a, const WideVector& b);

/// g^T a g for symmetric a: the same quadratic form after the change of variables g.
WideMatrix congruent(const WideMatrix& a, const WideMatrix& g);

/// The upper triangular R with R^T R = a, for positive definite a.
WideMatrix cholesky(const WideMatrix& a);

/// The inverse of an upper triangular matrix.
WideMatrix invert_upper(const WideMatrix& r);

/// The exponent of the largest of entry(0) .. entry(n - 1).
template <class Entry>
int largest_exponent(Eigen::Index n, const Entry& entry) {
  constexpr int kAllZero = -(1 << 24);
  int largest = kAllZero;
  for (Eigen::Index i = 0; i < n; ++i) {
    const Wide value = entry(i);
    if (!value.is_zero()) largest = std::max(largest, value.exponent());
  }
  return largest;
}

/// Rounded, column by column.
template <class Dense>
std::vector<double> to_doubles(const Dense& a) {
  std::vector<double> rounded(a.size());
  for (Eigen::Index i = 0; i < a.size(); ++i) rounded[i] = static_cast<double>(a.data()[i]);
  return rounded;
}

}  // namespace fastcurve::core
