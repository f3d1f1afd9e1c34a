#include <cmath>
#include <fastcurve/polynomial.hpp>
#include <stdexcept>

#include "check.hpp"

int main() {
  using Eigen::Vector2d;
  using Eigen::Vector4d;
  using Eigen::VectorXd;

  // The line is 1.1 + 1.1 x, with s^2 = 0.35 on 2 degrees of freedom and Sxx = 5. There Student's
  // two-sided tail is 1 - t / sqrt(2 + t^2).
  const auto line = fastcurve::fit_polynomial(Vector4d(0, 1, 2, 3), Vector4d(1, 2, 4, 4), 1);
  const double error = std::sqrt(0.35 / 5);
  const double t = 1.1 / error;
  check(near(line.pvalues()[1], 1 - t / std::sqrt(2 + t * t)), "the slope's p-value");
  const fastcurve::Band slope = line.derivative().confidence_band(Vector2d(0, 9), 0.5);
  check(near(slope.upper[1], 1.1 + std::sqrt(2.0 / 3) * error, 1e-10), "the slope's band");

  check(near(line.inverse(0.0), -1.0), "a reading just past an end");
  check(std::isnan(line.inverse(50.0, line.domain(), fastcurve::Outside::nan)), "one far past it");
  check_throws<std::invalid_argument>([&] { line.inverse(Vector2d(2, 50)); }, "at index 1");
  const Vector2d readings(2, 3);
  const fastcurve::Band unknown = line.inverse_interval(readings, 0.5);
  check(line.prediction_band(unknown.lower, 0.5).upper.isApprox(readings), "an interval's end");
  check(std::isinf(line.inverse_interval(readings, 0.99).upper[0]), "an unbounded interval");

  const VectorXd x = VectorXd::LinSpaced(21, -2, 2);
  const auto cubic = fastcurve::fit_polynomial(x, x.array().cube() - 3 * x.array(), 3);
  check(cubic.peaks().size() == 1 && near(cubic.peaks()[0], -1, 1e-9), "a peak");
  check(cubic.troughs().size() == 1 && near(cubic.troughs()[0], 1, 1e-9), "a trough");
}
