// Each kind of fit, with its errors and bands. docs/cpp.md quotes this file.
#include <cmath>
#include <cstdio>
#include <exception>
#include <fastcurve/fastcurve.hpp>
#include <vector>

int main() try {
  const std::vector<double> dose{0, 1, 2, 3};
  const std::vector<double> response{1, 2, 4, 4};
  const auto line = fastcurve::fit_polynomial(dose, response, 1);
  const auto [lower, upper] = line.confidence_band(dose, 0.95);
  const double dose_for_3 = line.inverse(3.0);
  std::printf("slope %.3f +- %.3f; at dose 0, from %.3f to %.3f; 3 at dose %.3f\n", line.coef()[1],
              line.standard_errors()[1], lower[0], upper[0], dose_for_3);

  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(101, 0.0, 10.0);
  const fastcurve::Sigma sigma(0.1);
  const auto wave = fastcurve::fit_spline(x, x.array().sin(), {}, sigma);
  const Eigen::VectorXd turns = wave.derivative().solve(0.0);

  fastcurve::SegmentsOptions options;
  options.segments = 2;
  const auto bent = fastcurve::fit_segments(x, (x.array() - 4.25).abs(), options, sigma);
  const fastcurve::Interval bend = bent.breakpoint_intervals(0.95).front();
  std::printf("the spline turns at %.1f\n", turns[0]);
  std::printf("slopes %.2f and %.2f meet at %.2f, between %.1f and %.1f\n", bent.slopes()[0],
              bent.slopes()[1], bent.breakpoints()[0], bend.lower, bend.upper);

  const Eigen::VectorXd counts = 5.0 * (-x.array() / 2.5).exp() + 1.0;
  const auto decay = fastcurve::fit_model(x, counts, "a * exp(-x / tau) + background");
  std::printf("tau is %.3f\n", decay.parameter("tau"));

  fastcurve::SplineOptions known;
  known.season = 2.0;
  known.direction = fastcurve::Direction::increasing;
  const Eigen::VectorXd sales = 0.5 * x.array() + (std::acos(-1.0) * x.array()).sin();
  const auto parts = fastcurve::fit_spline(x, sales, known);
  std::printf("a trend of %.2f, and a season of %.2f\n", parts.trend().derivative()(5.0),
              parts.season()(0.5));

  Eigen::MatrixXd series(x.size(), 2);
  series << 2.0 * x, 3.0 * x;
  const auto lines = fastcurve::fit_batch(fastcurve::core::PolynomialModel(1), x, series);
  std::printf("slopes %.1f and %.1f\n", lines.parameters()(1, 0), lines.parameters()(1, 1));

  namespace core = fastcurve::core;
  const std::vector<float> readings{1.0F, NAN, 5.0F, 7.0F};
  core::Data data({dose.data(), dose.size()},
                  {readings.data(), readings.size(), sizeof(float), core::Element::f32});
  data.omit_nan = true;
  const fastcurve::SplineFit filled(core::fit_spline(data));
  std::printf("the missing reading is %.3f\n", filled(1.0));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
