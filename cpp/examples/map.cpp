// The MAP estimate of a polynomial: at once, and chunk by chunk.
#include <cstdio>
#include <exception>
#include <fastcurve/curve_fitting.hpp>

int main() try {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(100000, 0.0, 1.0);
  const Eigen::VectorXd t = 1.0 + 8.0 * x.array().cube();

  fastcurve::CurveFitting fitting(3);
  fitting.MAP(x, t, 0.0);
  std::printf("y(0.5) = %.6f\n", fitting.y(0.5));

  fastcurve::CurveFitting stream(3);
  for (Eigen::Index at = 0; at < x.size(); at += 25000) {
    stream.add(x.segment(at, 25000), t.segment(at, 25000));
  }
  std::printf("the cubic term, from four chunks = %.6f\n", stream.solve().coef()[3]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
