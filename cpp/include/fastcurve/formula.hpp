// Least squares for any formula on Eigen vectors, with no need of starting values.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>

#include "fastcurve/core/formula_fit.hpp"
#include "fastcurve/fit.hpp"

namespace fastcurve {

using core::FormulaOptions;

/// Parameters are in the order of `parameter_names`.
class FormulaFit : public Fit<core::FormulaFit> {
 public:
  using Fit<core::FormulaFit>::Fit;

  Eigen::VectorXd coef() const { return to_eigen(parameters()); }
  Eigen::VectorXd standard_errors() const { return to_eigen(uncertainty().standard_errors); }
  Eigen::MatrixXd covariance() const {
    const auto count = static_cast<Eigen::Index>(states().size());
    return Eigen::Map<const Eigen::MatrixXd>(uncertainty().covariance.data(), count, count);
  }

  double parameter(const std::string& name) const { return parameters()[index_of(name)]; }
  double error(const std::string& name) const {
    return uncertainty().standard_errors[index_of(name)];
  }

 private:
  std::size_t index_of(const std::string& name) const {
    const std::vector<std::string> names = parameter_names();
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) throw std::invalid_argument("the formula has no parameter " + name);
    return static_cast<std::size_t>(found - names.begin());
  }
};

/// `model` is a formula such as "a * exp(-x / tau) + c", or a name such as "gaussian".
inline FormulaFit fit_model(const Values& x, const Values& y, const std::string& model,
                            const FormulaOptions& options = {}, const Noise& noise = {}) {
  return FormulaFit(
      core::fit_as<core::FormulaFit>(core::FormulaModel(model, options), to_data(x, y, noise)));
}

}  // namespace fastcurve
