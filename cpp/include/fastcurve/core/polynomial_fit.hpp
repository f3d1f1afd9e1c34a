// The result of a polynomial fit.
#pragma once

#include <vector>

#include "fastcurve/core/fit.hpp"
#include "fastcurve/core/polynomial.hpp"

namespace fastcurve::core {

class PolynomialFit : public Fit {
 public:
  PolynomialFit(std::shared_ptr<const Polynomial> curve, const Statistics& statistics,
                std::vector<double> coef, double ridge)
      : Fit(std::move(curve), statistics), coef_(std::move(coef)), ridge_(ridge) {}

  int degree() const { return static_cast<int>(coef_.size()) - 1; }
  double ridge() const { return ridge_; }

  /// Ascending powers of x, (degree + 1). Evaluate with the curve instead: far from zero, rounded
  /// power coefficients cannot hold it.
  const std::vector<double>& coef() const { return coef_; }

 private:
  std::vector<double> coef_;
  double ridge_;
};

}  // namespace fastcurve::core
