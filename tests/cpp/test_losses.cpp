// Robust and quantile fits.
#include <fastcurve/fastcurve.hpp>
#include <stdexcept>

#include "check.hpp"

int main() {
  using Eigen::VectorXd;
  // At each of 20 x, five points lie -2, -1, 0, 1 and 2 above the line 1 + 3 x.
  VectorXd x(100);
  VectorXd y(100);
  for (int i = 0; i < 100; ++i) {
    x[i] = i % 20;
    y[i] = 1.0 + 3.0 * x[i] + std::floor(i / 20.0) - 2.0;
  }
  fastcurve::PolynomialOptions options;
  options.quantile = 0.7;
  const auto upper = fastcurve::fit_polynomial(x, y, 1, options);
  check(near(upper(10.0), 32.0, 1e-4), "the quantile 0.7 passes through the fourth of five points");

  fastcurve::SplineOptions spline;
  spline.quantile = 0.3;
  check(near(fastcurve::fit_spline(x, y, spline)(10.0), 30.0, 1e-3), "a spline takes a quantile");

  options.robust = true;
  check_throws<std::invalid_argument>([&] { fastcurve::fit_polynomial(x, y, 1, options); },
                                      "quantile");
  options.quantile.reset();
  y[50] = -999.0;
  check(near(fastcurve::fit_polynomial(x, y, 1, options)(10.0), 31.0, 1e-9),
        "a robust line sets a gross value aside");
}
