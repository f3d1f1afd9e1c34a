// A polynomial in Newton form.
#pragma once

#include <vector>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core {

inline constexpr int kMaxDegree = 100;

/// N_0 = 1 and N_{k+1}(x) = N_k(x) (x - nodes[k]) scales[k]. Each scale is a power of two.
struct NewtonBasis {
  std::vector<double> nodes;   // (degree)
  std::vector<double> scales;  // (degree)

  int size() const { return static_cast<int>(nodes.size()) + 1; }
};

/// Throws std::invalid_argument unless the basis is as described, of degree at most kMaxDegree.
void check_basis(const NewtonBasis& basis);

/// The sum of coef[k] N_k(x), differentiated `order` times. A derivative keeps this form because it
/// may be huge at a far node, where coefficients of its own would swamp its values elsewhere.
class Polynomial final : public Curve {
 public:
  Polynomial(NewtonBasis basis, std::vector<double> coef, Interval domain, int order = 0);

  const NewtonBasis& basis() const { return basis_; }
  const std::vector<double>& newton_coef() const { return coef_; }
  int order() const { return order_; }

  /// The coefficients, before differentiating, in Chebyshev polynomials over `range`.
  std::vector<double> chebyshev_coef(Interval range) const;

  std::vector<double> turning_points(Interval within) const override;
  double rounding_error(double x) const override;

 private:
  bool evaluate_quickly(const double* x, std::size_t n, double* out) const override;
  double evaluate_without_overflow(double x) const override;
  std::shared_ptr<const Curve> differentiate(int order) const override;
  double integrate(double a, double b) const override;

  NewtonBasis basis_;
  std::vector<double> coef_;
  int order_;
  // A derivative is worked out in the variable x 2^unit_exponent_, in which it stays within range.
  int unit_exponent_ = 0;
  bool in_own_unit_ = false;  // whether it is left so, which serves for finding its roots
};

}  // namespace fastcurve::core
