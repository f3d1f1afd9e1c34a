// Polynomial least squares on Eigen vectors.
#pragma once

#include "fastcurve/core/curve_fitting.hpp"
#include "fastcurve/fit.hpp"

namespace fastcurve {

using core::PolynomialOptions;

class PolynomialFit : public Fit<core::PolynomialFit> {
 public:
  using Fit<core::PolynomialFit>::Fit;

  /// Ascending powers of x. Call the fit for values: far from zero, these cannot hold the curve.
  Eigen::VectorXd coef() const { return to_eigen(core::PolynomialFit::coef()); }
  Eigen::VectorXd standard_errors() const { return to_eigen(uncertainty().standard_errors); }
  Eigen::MatrixXd covariance() const {
    return Eigen::Map<const Eigen::MatrixXd>(uncertainty().covariance.data(), degree() + 1,
                                             degree() + 1);
  }
};

/// Minimises sum w (y - p(x))^2 + options.ridge |coef|^2.
inline PolynomialFit fit_polynomial(const Values& x, const Values& y, int degree,
                                    const PolynomialOptions& options = {},
                                    const Noise& noise = {}) {
  const core::PolynomialModel model(degree, options);
  return PolynomialFit(core::fit_as<core::PolynomialFit>(model, to_data(x, y, noise)));
}

}  // namespace fastcurve
