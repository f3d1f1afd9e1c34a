// The MAP estimate of a polynomial: at once, and chunk by chunk. docs/cpp.md quotes this file.
#include <cstdio>
#include <exception>
#include <fastcurve/curve_fitting.hpp>

int main() try {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(100000, 0.0, 1.0);
  const Eigen::VectorXd t = 1.0 + 8.0 * x.array().cube();

  fastcurve::CurveFitting fitting(3);  // the degree
  fitting.MAP(x, t, 0.0);              // builds A and T, and solves (A + lambda I) w = T
  const double value = fitting.y(0.5);
  const Eigen::VectorXd w = fitting.coef();  // ascending powers
  std::printf("y(0.5) = %.6f, w[3] = %.6f\n", value, w[3]);

  fastcurve::CurveFitting stream(3);
  fastcurve::CurveFitting other(3);
  stream.add(x.head(30000), t.head(30000));
  other.add(x.tail(70000), t.tail(70000));
  stream.merge(other);
  const fastcurve::PolynomialFit fit = stream.solve();
  std::printf("from two chunks, w[3] = %.6f\n", fit.coef()[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
