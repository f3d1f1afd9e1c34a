// The result of a polynomial fit.
#pragma once

#include <utility>
#include <vector>

#include "fastcurve/core/fit.hpp"
#include "fastcurve/core/polynomial.hpp"

namespace fastcurve::core {

/// Those of a polynomial's coefficients, as parameters.
std::vector<std::string> coef_names(std::size_t count);

/// The parameters of its `uncertainty()` are the entries of `coef()`.
class PolynomialFit : public Fit {
 public:
  /// The fit's curve must be a Polynomial with as many coefficients as `coef`.
  PolynomialFit(Fit fit, std::vector<double> coef, double ridge);

  int degree() const { return static_cast<int>(coef_.size()) - 1; }
  double ridge() const { return ridge_; }
  const Polynomial& polynomial() const { return static_cast<const Polynomial&>(*curve()); }

  /// Ascending powers of x, (degree + 1). Evaluate with the curve instead: far from zero, rounded
  /// power coefficients cannot hold it.
  const std::vector<double>& coef() const { return coef_; }

  std::vector<double> parameters() const override { return coef_; }
  std::vector<std::string> parameter_names() const override;

  /// About how far evaluating through coef() strays from the curve, relative to the curve's size.
  double coef_error() const;

  /// coef in the Chebyshev polynomials over `range`. Throws if those cannot hold the curve.
  std::vector<double> chebyshev_coef(Interval range) const;

 private:
  std::vector<double> coef_;
  double ridge_;
};

}  // namespace fastcurve::core
