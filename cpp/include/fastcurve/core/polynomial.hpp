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

/// The sum of coef[k] N_k(x).
class Polynomial final : public Curve {
 public:
  Polynomial(NewtonBasis basis, std::vector<double> coef, Interval domain);

  const NewtonBasis& basis() const { return basis_; }
  const std::vector<double>& newton_coef() const { return coef_; }

 private:
  bool evaluate_quickly(const double* x, std::size_t n, double* out) const override;
  double evaluate_without_overflow(double x) const override;

  NewtonBasis basis_;
  std::vector<double> coef_;
};

}  // namespace fastcurve::core
