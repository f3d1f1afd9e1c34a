#include <cmath>
#include <fastcurve/curve_fitting.hpp>
#include <stdexcept>
#include <vector>

#include "check.hpp"

namespace {

using Eigen::Matrix2d;
using Eigen::Vector2d;
using Eigen::Vector4d;
using Eigen::VectorXd;
using fastcurve::fit_polynomial;
using Bad = std::invalid_argument;

// The expected values are worked by hand for a line through these points.
Vector4d xs() { return {0, 1, 2, 3}; }
Vector4d ys() { return {1, 2, 4, 4}; }

void gives_errors_and_bands() {
  const fastcurve::PolynomialFit fit = fit_polynomial(xs(), ys(), 1);
  const Matrix2d cov{{0.245, -0.105}, {-0.105, 0.07}};
  check(fit.coef().isApprox(Vector2d(1.1, 1.1)), "coef");
  check(fit.covariance().isApprox(cov), "covariance");
  check(fit.standard_errors().isApprox(cov.diagonal().cwiseSqrt()), "standard errors");
  check(near(fit.statistics().rss, 0.7), "rss");

  const double t = 0.9 / std::sqrt(2 * 0.95 * 0.05);  // Student's, at 0.95 on 2 degrees of freedom
  const Vector2d at(0.0, 1.5);
  check(near(fit.standard_error(at)[1], std::sqrt(0.0875)), "the standard error of a value");
  const auto [lower, upper] = fit.confidence_band(at, 0.9);
  check(near(lower[0], 1.1 - t * std::sqrt(0.245)), "the confidence band's lower end");
  check(near(upper[1], 2.75 + t * std::sqrt(0.0875)), "the confidence band's upper end");
  check(near(fit.prediction_band(at, 0.9).upper[1], 2.75 + t * std::sqrt(0.0875 + 0.35)),
        "the prediction band");
  check_throws<Bad>([&] { fit.confidence_band(at, 95); }, "level");
}

void takes_weights_or_sigma() {
  const Vector4d sigma(0.5, 0.5, 1, 2);
  const Matrix2d cov = Matrix2d{{41, -27}, {-27, 37}} / 197;
  const auto known = fit_polynomial(xs(), ys(), 1, {}, fastcurve::Sigma(sigma));
  check(known.covariance().isApprox(cov), "sigma is not rescaled");
  const auto weighted =
      fit_polynomial(xs(), ys(), 1, {}, fastcurve::Weights(sigma.array().square().inverse()));
  check(weighted.covariance().isApprox(cov * 58 / 197), "weights are rescaled");
  check(near(fit_polynomial(xs(), ys(), 0, {}, fastcurve::Sigma(3)).standard_errors()[0], 1.5),
        "one sigma serves all points");

  const fastcurve::Band band = known.prediction_band(xs(), 0.95, fastcurve::Sigma(2.0));
  check(near(band.upper[0], 184.0 / 197 + 1.959963984540054 * std::sqrt(cov(0, 0) + 4)),
        "a new point's sigma");
  check_throws<Bad>([&] { weighted.prediction_band(xs()); }, "weights");
  check_throws<Bad>([&] { known.prediction_band(xs(), 0.95, fastcurve::Sigma(sigma.head(2))); },
                    "sigma");
}

void is_a_curve() {
  fastcurve::PolynomialOptions options;
  options.through = {{0.0, 0.0}};
  const auto square = fit_polynomial(xs(), xs().array().square(), 2, options);
  check(near(square.derivative()(2.0), 4) && near(square.integral(0, 3), 9), "calculus");
  check(square.solve(4, {-5, 5}).isApprox(Vector2d(-2, 2)) && square.solve(4).size() == 1, "solve");
  check(square.inverse(Vector2d(1, 4), {0.5, 3}).isApprox(Vector2d(1, 2)), "inverse");
  check(square(VectorXd()).size() == 0, "no x gives no values");
}

void sets_outliers_aside() {
  const VectorXd x = VectorXd::LinSpaced(30, 0.0, 1.0);
  VectorXd y = 2.0 * x.array() + 0.01 * (100.0 * x.array()).sin();
  y[7] = 50.0;
  fastcurve::PolynomialOptions options;
  options.robust = true;
  const auto fit = fit_polynomial(x, y, 1, options);
  check(near(fit.coef()[1], 2.0, 0.01), "the slope of the other points");
  check(fit.is_outlier(x, y)[7] && fit.is_outlier(x, y).count() == 1, "the one outlier");
  check_throws<std::logic_error>([&] { fit_polynomial(x, y, 1).is_outlier(x, y); }, "robust");
}

void merges_chunks() {
  fastcurve::CurveFitting first(1);
  fastcurve::CurveFitting second(1);
  first.add(xs().head(2), ys().head(2), fastcurve::Weights(4));
  second.add(xs().tail(2), ys().tail(2), Vector2d(1, 0.25));
  first.merge(second);
  check(first.solve().coef().isApprox(Vector2d(184, 244) / 197), "the fit of both chunks");
  check(first.fit().statistics().n == 4, "the latest fit");
}

void takes_matrices_of_one_row_or_column() {
  Eigen::MatrixXd table(4, 2);
  table << xs(), ys();
  const Eigen::ArrayXXd rows = table.transpose();
  const auto fit = fit_polynomial(table.block(0, 0, 4, 1), rows.block(1, 0, 1, 4), 1);
  check(fit.coef().isApprox(Vector2d(1.1, 1.1)), "blocks whose shape is known only at run time");
  check(near(fit(xs().reverse())[0], 4.4) && near(fit(rows.row(0))[3], 4.4), "strided x");
  check_throws<Bad>([&] { fit_polynomial(table, table, 1); }, "a matrix of 4 by 2");
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test
  gives_errors_and_bands();
  takes_weights_or_sigma();
  is_a_curve();
  sets_outliers_aside();
  merges_chunks();
  takes_matrices_of_one_row_or_column();
}
