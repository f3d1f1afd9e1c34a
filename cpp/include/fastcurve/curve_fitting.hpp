// Polynomial MAP fits on Eigen vectors.
#pragma once

#include "fastcurve/core/curve_fitting.hpp"
#include "fastcurve/vectors.hpp"

namespace fastcurve {

///     fastcurve::CurveFitting fitting(3);
///     fitting.MAP(x, t, 0.0);
///     double value = fitting.y(0.5);
class CurveFitting : public core::CurveFitting {
 public:
  using core::CurveFitting::add;
  using core::CurveFitting::CurveFitting;
  using core::CurveFitting::MAP;
  using core::CurveFitting::y;

  /// Builds A and T from the points (x, t) and solves (A + lambda I) w = T.
  void MAP(const Values& x, const Values& t, double lambda = 0.0) { MAP(rows(x, t), lambda); }

  /// Takes in more points, for a later `solve`.
  void add(const Values& x, const Values& t) { add(rows(x, t)); }
  void add(const Values& x, const Values& t, const Values& weights) {
    core::Data data = rows(x, t);
    data.weighting = core::Weighting::weights;
    data.w = weights.column();
    add(data);
  }

  Eigen::VectorXd y(const Values& x) const { return evaluate(*fit()->curve(), x); }

  /// w, in ascending powers of x.
  Eigen::VectorXd coef() const { return to_eigen(fit()->coef()); }

 private:
  static core::Data rows(const Values& x, const Values& t) {
    core::Data data(x.column(), t.column());
    data.y_name = "t";
    return data;
  }
};

}  // namespace fastcurve
