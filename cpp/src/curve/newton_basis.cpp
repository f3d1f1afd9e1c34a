#include "curve/newton_basis.hpp"

#include <cmath>

namespace fastcurve::core {
namespace {

/// The heaviest point. Among equals, the one nearest zero: the constant power coefficient then
/// comes with the least cancellation.
std::size_t first_pivot(const Points& points, double heaviest) {
  std::size_t best = 0;
  double distance = HUGE_VAL;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (std::abs(points.x[i]) < distance && points.w[i] == heaviest) {
      best = i;
      distance = std::abs(points.x[i]);
    }
  }
  return best;
}

/// Builds each column from the one before: add_times(column, node, k, c) must add the coefficients
/// of c (x - node) P_k to `column`.
template <class AddTimes>
WideMatrix expand(const NewtonBasis& basis, const AddTimes& add_times) {
  WideMatrix matrix(basis.size(), basis.size());
  matrix(0, 0) = 1.0;
  for (int j = 1; j < basis.size(); ++j) {
    const int shift = exponent_of(basis.scales[j - 1]);
    for (int k = 0; k < j; ++k) {
      add_times(&matrix(0, j), basis.nodes[j - 1], k, ldexp(matrix(k, j - 1), shift));
    }
  }
  return matrix;
}

}  // namespace

Points leja_points(const Points& points, int count) {
  Points chosen;
  if (points.size() == 0) return chosen;
  chosen.reserve(count);
  const Eigen::Map<const Eigen::ArrayXd> x(points.x.data(), points.size());
  const Eigen::Map<const Eigen::ArrayXd> w(points.w.data(), points.size());
  // Sizes are kept near 2^kHeadroom, so that one far below the largest does not underflow to zero
  // and pass for a repeated x.
  constexpr int kHeadroom = 900;
  const double scale = unit_scale(x.abs().maxCoeff());
  std::size_t at = first_pivot(points, w.maxCoeff());
  Eigen::ArrayXd size = Eigen::ArrayXd::Constant(x.size(), std::sqrt(w[at]));
  if (w.minCoeff() < w[at]) size = w.sqrt();
  while (size[at] > 0.0) {
    chosen.push_back(points.x[at], points.y[at], points.w[at]);
    if (static_cast<int>(chosen.size()) == count) break;
    const double gain = power_of_two(kHeadroom - exponent_of(size[at]));
    at = simd::kernels().leja_step(x.data(), size.data(), points.size(), x[at], scale, gain);
  }
  return chosen;
}

NewtonBasis newton_basis(const std::vector<double>& x) {
  const std::size_t degree = x.size() - 1;
  NewtonBasis basis{{x.begin(), x.end() - 1}, std::vector<double>(degree)};
  int previous = 0;  // the exponent of the unscaled N_k(x[k])
  for (std::size_t k = 1; k <= degree; ++k) {
    int exponent = 0;
    double mantissa = 1.0;
    for (std::size_t j = 0; j < k; ++j) {
      const double gap = x[k] - x[j];
      if (gap == 0.0) continue;
      exponent += exponent_of(gap);
      if (std::isfinite(gap)) mantissa *= gap * unit_scale(gap);
    }
    exponent += exponent_of(mantissa);
    basis.scales[k - 1] = power_of_two(previous - exponent);
    previous -= exponent_of(basis.scales[k - 1]);
  }
  return basis;
}

WideMatrix in_powers(const NewtonBasis& basis) {
  return expand(basis, [](Wide* column, double node, int k, const Wide& c) {
    column[k].add_product(-c, node);
    column[k + 1] += c;
  });
}

WideMatrix in_chebyshev(const NewtonBasis& basis, const Wide& centre, const Wide& radius) {
  // t T_k = (T_{k+1} + T_{|k-1|}) / 2
  const Wide half = radius * 0.5;
  return expand(basis, [&](Wide* column, double node, int k, const Wide& c) {
    const Wide side = c * half;
    column[k] += c * (centre - node);
    column[k + 1] += side;
    column[std::abs(k - 1)] += side;
  });
}

WideMatrix values_at(const NewtonBasis& basis, const std::vector<double>& x) {
  WideMatrix values(x.size(), basis.size());
  values.col(0).setOnes();
  for (int k = 1; k < basis.size(); ++k) {
    const int shift = exponent_of(basis.scales[k - 1]);
    for (Eigen::Index i = 0; i < values.rows(); ++i) {
      if (values(i, k - 1).is_zero()) continue;
      values(i, k) = ldexp(values(i, k - 1) * (Wide(x[i]) - basis.nodes[k - 1]), shift);
    }
  }
  return values;
}

// Multiplying out the factors would be cheaper, but would lose the exact zero at a far node.
WideMatrix in_newton(const NewtonBasis& basis, const NewtonBasis& other,
                     const std::vector<double>& nodes) {
  const WideMatrix lower = values_at(other, nodes);
  WideMatrix result = values_at(basis, nodes);
  for (Eigen::Index k = 0; k < result.rows(); ++k) {
    const Wide inverse = 1.0 / lower(k, k);
    result.row(k).head(std::min(k, result.cols())).setZero();
    for (Eigen::Index j = k; j < result.cols(); ++j) {
      for (Eigen::Index i = 0; i < k; ++i) result(k, j).add_product(-lower(k, i), result(i, j));
      result(k, j) *= inverse;
    }
  }
  return result;
}

WideVector power_coefficients(const NewtonBasis& basis, WideVector coef) {
  const int degree = basis.size() - 1;
  int exponent = 0;
  for (int k = 1; k <= degree; ++k) {
    exponent += exponent_of(basis.scales[k - 1]);
    coef[k] = ldexp(coef[k], exponent);
  }
  for (int k = degree - 1; k >= 0; --k) {
    const Wide node = basis.nodes[k];
    for (int j = k; j < degree; ++j) coef[j].add_product(-coef[j + 1], node);
  }
  return coef;
}

}  // namespace fastcurve::core
