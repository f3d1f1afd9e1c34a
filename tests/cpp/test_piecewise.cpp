// Segments and splines. With fixed knots both are linear models, which Eigen solves densely here.
#include <Eigen/LU>
#include <fastcurve/fastcurve.hpp>
#include <stdexcept>

#include "check.hpp"

namespace {

using Eigen::VectorXd;
using Bad = std::invalid_argument;

constexpr int kPoints = 41;
constexpr double kTolerance = 1e-9;

/// A bend at 4.1, with a little noise.
struct Sample {
  VectorXd x = VectorXd::LinSpaced(kPoints, 0.0, 10.0);
  VectorXd y = (x.array() - 4.1).abs() + 0.01 * (1000.0 * x.array().square()).sin();
  VectorXd sigma = 0.01 + 0.001 * x.array();
};

/// The weighted least-squares fit of 1, x and max(x - 4, 0).
struct Dense {
  Eigen::Matrix<double, kPoints, 3> design;
  Eigen::Matrix3d cov;
  Eigen::Vector3d coef;

  explicit Dense(const Sample& data) {
    design << VectorXd::Ones(kPoints), data.x, (data.x.array() - 4.0).max(0.0).matrix();
    const decltype(design) weighted = design.array().colwise() / data.sigma.array().square();
    cov = weighted.transpose().lazyProduct(design).inverse();
    coef = cov * weighted.transpose().lazyProduct(data.y);
  }

  template <class Fit>
  void check_same(const Fit& fit, const VectorXd& x) const {
    const VectorXd values = design * coef;
    const VectorXd errors =
        design.lazyProduct(cov).cwiseProduct(design).rowwise().sum().cwiseSqrt();
    check(fit(x).isApprox(values, kTolerance), "values");
    check(fit.standard_error(x).isApprox(errors, kTolerance), "their standard errors");
    check(fit.confidence_band(x).upper.isApprox(values + 1.959963984540054 * errors, kTolerance),
          "the band");
  }
};

void given_breakpoints_are_a_linear_model() {
  const Sample data;
  const Dense dense(data);
  fastcurve::SegmentsOptions options;
  options.breakpoints = std::vector{4.0};
  const auto fit = fastcurve::fit_segments(data.x, data.y, options, fastcurve::Sigma(data.sigma));
  dense.check_same(fit, data.x);
  check(near(fit.slopes()[1], dense.coef[1] + dense.coef[2], kTolerance), "slopes");
  check(near(fit.intercepts()[1], dense.coef[0] - 4.0 * dense.coef[2], kTolerance), "intercepts");
  check(near(fit.slope_errors()[0], std::sqrt(dense.cov(1, 1)), kTolerance), "their errors");
  check(fit.breakpoints()[0] == 4.0 && fit.breakpoint_errors()[0] == 0.0, "the breakpoint");
}

void finds_the_bend() {
  const Sample data;
  const auto fit = fastcurve::fit_segments(data.x, data.y);
  check(fit.segments() == 2 && near(fit.breakpoints()[0], 4.1, 0.01), "one breakpoint");
  const fastcurve::Interval interval = fit.breakpoint_intervals(0.99).front();
  check(interval.lower < 4.1 && 4.1 < interval.upper, "its interval");

  fastcurve::SegmentsOptions options;
  options.segments = 1;
  check(fastcurve::fit_segments(data.x, data.y, options).breakpoints().size() == 0, "one segment");
  options.segments = -1;
  check_throws<Bad>([&] { fastcurve::fit_segments(data.x, data.y, options); }, "segments");
}

void a_regression_spline_is_a_linear_model() {
  const Sample data;
  fastcurve::SplineOptions options;
  options.degree = 1;
  options.knots = std::vector{4.0};
  options.smoothing = 0.0;
  const auto fit = fastcurve::fit_spline(data.x, data.y, options, fastcurve::Sigma(data.sigma));
  Dense(data).check_same(fit, data.x);
  check(fit.knots() == Eigen::Vector3d(0, 4, 10), "knots");
  check(fit.coef().isApprox(fit(fit.knots())), "linear B-splines interpolate their coefficients");
}

void a_spline_chooses_its_smoothing() {
  const Sample data;
  check((fastcurve::fit_spline(data.x, data.y)(data.x) - data.y).norm() < 0.5, "it follows y");
  fastcurve::SplineOptions options;
  options.edf = 6.0;
  check(near(fastcurve::fit_spline(data.x, data.y, options).statistics().edf, 6.0, 1e-4), "edf");
  options.degree = 6;
  check_throws<Bad>([&] { fastcurve::fit_spline(data.x, data.y, options); }, "degree");
  check_throws<Bad>([&] { fastcurve::fit_spline(data.x, data.y.head(3)); }, "same length");
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test
  given_breakpoints_are_a_linear_model();
  finds_the_bend();
  a_regression_spline_is_a_linear_model();
  a_spline_chooses_its_smoothing();
}
