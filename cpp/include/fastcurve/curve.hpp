// A fitted curve or one of its derivatives, on Eigen vectors.
#pragma once

#include <memory>
#include <utility>

#include "fastcurve/core/curve.hpp"
#include "fastcurve/vectors.hpp"

namespace fastcurve {

using core::Interval;
using core::Outside;

/// Immutable and cheap to copy. core::Curve describes each member.
class Curve {
 public:
  explicit Curve(std::shared_ptr<const core::Curve> curve) : curve_(std::move(curve)) {}
  Curve(const Curve&) = default;
  Curve(Curve&&) = default;
  Curve& operator=(const Curve&) = default;
  Curve& operator=(Curve&&) = default;
  virtual ~Curve() = default;

  double operator()(double x) const { return (*curve_)(x); }
  Eigen::VectorXd operator()(const Values& x) const {
    return x.map([&](const double* in, std::size_t n, double* y) { curve_->evaluate(in, n, y); });
  }

  Interval domain() const { return curve_->domain(); }
  Curve derivative(int order = 1) const { return Curve(curve_->derivative(order)); }
  double integral(double a, double b) const { return curve_->integral(a, b); }

  Eigen::VectorXd solve(double y) const { return solve(y, domain()); }
  Eigen::VectorXd solve(double y, Interval within) const {
    return to_eigen(curve_->solve(y, within));
  }

  double inverse(double y) const { return inverse(y, domain()); }
  double inverse(double y, Interval within, Outside outside = Outside::raise) const {
    double x = 0.0;
    invert(&y, 1, within, outside, &x);
    return x;
  }
  Eigen::VectorXd inverse(const Values& y) const { return inverse(y, domain()); }
  Eigen::VectorXd inverse(const Values& y, Interval within,
                          Outside outside = Outside::raise) const {
    return y.map(
        [&](const double* in, std::size_t n, double* x) { invert(in, n, within, outside, x); });
  }

 private:
  virtual void invert(const double* y, std::size_t n, Interval within, Outside outside,
                      double* x) const {
    curve_->inverse(y, n, within, x, {outside, nullptr});
  }

  std::shared_ptr<const core::Curve> curve_;
};

}  // namespace fastcurve
