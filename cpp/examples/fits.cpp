// A polynomial, segments and a spline, with their errors and bands.
#include <cstdio>
#include <exception>
#include <fastcurve/fastcurve.hpp>
#include <vector>

int main() try {
  const std::vector<double> dose{0, 1, 2, 3};
  const std::vector<double> response{1, 2, 4, 4};
  const fastcurve::PolynomialFit line = fastcurve::fit_polynomial(dose, response, 1);
  const fastcurve::Band band = line.confidence_band(dose);
  std::printf("slope %.3f +- %.3f; at dose 0, from %.3f to %.3f\n", line.coef()[1],
              line.standard_errors()[1], band.lower[0], band.upper[0]);

  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(101, 0.0, 10.0);
  const fastcurve::Sigma sigma(0.1);

  fastcurve::SegmentsOptions two;
  two.segments = 2;
  const auto bent = fastcurve::fit_segments(x, (x.array() - 4.25).abs(), two, sigma);
  const fastcurve::Interval bend = bent.breakpoint_intervals(0.95).front();
  std::printf("slopes %.2f and %.2f meet at %.2f, between %.1f and %.1f\n", bent.slopes()[0],
              bent.slopes()[1], bent.breakpoints()[0], bend.lower, bend.upper);

  const auto wave = fastcurve::fit_spline(x, x.array().sin(), {}, sigma);
  std::printf("the spline turns at %.1f\n", wave.derivative().solve(0.0)[0]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
