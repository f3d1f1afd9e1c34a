// Jumps, levels, and solves that start from the last.
#include <fastcurve/fastcurve.hpp>
#include <stdexcept>

#include "check.hpp"

namespace {

using Eigen::VectorXd;

struct Sample {
  VectorXd x = VectorXd::LinSpaced(101, 0.0, 100.0);
  VectorXd noise = 0.01 * (1000.0 * x.array().square()).sin();

  VectorXd step(double at) const { return (x.array() > at).cast<double>(); }
  VectorXd hinge(double at) const { return (x.array() - at).max(0.0); }
};

void levels_are_the_means_between_the_jumps() {
  const Sample data;
  const VectorXd y = 3.0 * data.step(39.5) + data.noise;
  fastcurve::SegmentsOptions options;
  options.degree = 0;
  const auto fit = fastcurve::fit_segments(data.x, y, options);
  check(fit.segments() == 2 && fit.breakpoints()[0] == 39.5, "one jump, midway");
  check(near(fit.levels()[1], y.tail(61).mean()), "a level is a mean");
  check(fit(39.5) == fit.levels()[1], "a jump takes the value on its right");
  check(fit.knots().size() == 4 && fit.slope_errors().isZero(), "the levels are flat");
  check(fit.parameter_names().back() == "jump_0" && fit.jump_errors()[0] > 0.0, "a jump's error");
  options.degree = 2;
  check_throws<std::invalid_argument>([&] { fastcurve::fit_segments(data.x, y, options); },
                                      "degree must be 0 or 1");
}

void a_break_is_a_jump_or_a_bend() {
  const Sample data;
  const VectorXd y = 2.0 * data.step(29.5) + data.hinge(70.0) + data.noise;
  fastcurve::SegmentsOptions options;
  options.jumps = true;
  const auto fit = fastcurve::fit_segments(data.x, y, options);
  check(fit.segments() == 3 && near(fit.jumps()[0], 2.0, 0.01), "the jump");
  check(fit.jumps()[1] == 0.0 && near(fit.breakpoints()[1], 70.0, 1e-3), "the bend");
}

void a_held_solve_keeps_the_count_and_the_domain() {
  const Sample data;
  const VectorXd first = data.hinge(40.0) + data.noise;
  const VectorXd second = data.hinge(43.0) + 0.01 * data.hinge(80.0);
  const VectorXd weights = data.step(4.5);
  const fastcurve::core::SegmentsModel model({});
  const auto plan = model.plan(fastcurve::to_data(data.x, first, {}));
  const auto before = plan->least_squares(fastcurve::to_data(data.x, first, {}), {});
  const auto solve = [&](bool select) {
    return plan->least_squares(fastcurve::to_data(data.x, second, fastcurve::Weights(weights)),
                               {before.get(), select});
  };
  const auto held = solve(false);
  check(held->parameters().size() == 3 && near(held->parameters()[2], 43.0, 0.01), "it moves");
  check(held->curve()->domain().lower == 0.0, "rows of no weight keep the domain");
  check(solve(true)->parameters().size() == 5, "a new choice finds the second bend");
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test
  levels_are_the_means_between_the_jumps();
  a_break_is_a_jump_or_a_bend();
  a_held_solve_keeps_the_count_and_the_domain();
}
