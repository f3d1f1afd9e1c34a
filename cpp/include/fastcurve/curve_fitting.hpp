// Polynomial MAP fits on Eigen vectors, at once or chunk by chunk.
#pragma once

#include "fastcurve/core/curve_fitting.hpp"
#include "fastcurve/polynomial.hpp"

namespace fastcurve {

///     fastcurve::CurveFitting fitting(3);
///     fitting.MAP(x, t, 0.0);
///     double value = fitting.y(0.5);
class CurveFitting : public core::CurveFitting {
  using Core = core::CurveFitting;

 public:
  using Core::add;
  using Core::Core;
  using Core::MAP;
  using Core::y;

  /// Builds A and T from the points (x, t) and solves (A + lambda I) w = T.
  void MAP(const Values& x, const Values& t, double lambda = 0.0) { MAP(rows(x, t, {}), lambda); }

  /// Takes in more points, for a later `solve`.
  void add(const Values& x, const Values& t, const Noise& noise = {}) { add(rows(x, t, noise)); }
  void add(const Values& x, const Values& t, const Values& weights) {
    core::Data data = rows(x, t, {});
    data.weighting = core::Weighting::weights;
    data.w = weights.column();
    add(data);
  }

  PolynomialFit solve(double lambda = 0.0) { return PolynomialFit(Core::solve(lambda)); }
  PolynomialFit solve(const PolynomialOptions& options) {
    return PolynomialFit(Core::solve(options));
  }

  /// The latest fit, with its errors and bands.
  PolynomialFit fit() const { return PolynomialFit(*Core::fit()); }

  Eigen::VectorXd y(const Values& x) const { return Curve(Core::fit()->curve())(x); }

  /// w, in ascending powers of x.
  Eigen::VectorXd coef() const { return to_eigen(Core::fit()->coef()); }

 private:
  static core::Data rows(const Values& x, const Values& t, const Noise& noise) {
    core::Data data = to_data(x, t, noise);
    data.y_name = "t";
    return data;
  }
};

}  // namespace fastcurve
