#include <random>
#include <stdexcept>

#include "check.hpp"
#include "fastcurve/formula.hpp"

namespace {

Eigen::VectorXd places() { return Eigen::VectorXd::LinSpaced(45, 0.0, 11.0); }

void test_decay() {
  const Eigen::VectorXd x = places();
  const Eigen::VectorXd y = 3.0 * (-x.array() / 2.0).exp() + 1.0;
  const fastcurve::FormulaFit fit = fastcurve::fit_model(x, y, "a * exp(-x / tau) + c");
  check(fit.coef().isApprox(Eigen::Vector3d(3.0, 2.0, 1.0), 1e-10), "a decay needs no start");
  check(near(fit.parameter("tau"), 2.0, 1e-10) && fit.error("tau") < 1e-10, "names find values");
  check(near(fit.derivative()(0.0), -1.5, 1e-10), "its slope is exact");
  check(near(fit.integral(0.0, 100.0), 106.0, 1e-10), "and so is its integral");
  check(near(fit.inverse(2.5), 2.0 * std::log(2.0), 1e-10), "and its inverse");
}

void test_options() {
  const Eigen::VectorXd x = places();
  const Eigen::VectorXd y = 2.0 * (-0.5 * (x.array() - 4.0).square()).exp() - 0.1;
  fastcurve::FormulaOptions options;
  options.bounds["offset"] = {0.0, HUGE_VAL};
  options.fixed["center"] = 4.0;
  const fastcurve::FormulaFit fit = fastcurve::fit_model(x, y, "gaussian", options);
  check(fit.parameter("offset") == 0.0 &&
            fit.states()[0] == fastcurve::core::ParameterState::at_bound,
        "a bound holds and is reported");
  check(fit.covariance().row(2).isZero() && fit.standard_errors()[3] > 0.0, "fixed has no error");
  options.start["centre"] = 1.0;
  check_throws<std::invalid_argument>([&] { fastcurve::fit_model(x, y, "gaussian", options); },
                                      "'centre', which is no parameter");
}

// Under the sanitizers, this is the fuzzer of the parser, the search and the calculus.
void test_any_text() {
  const Eigen::VectorXd x = places();
  const char* const operands[] = {"x", "a", "b", "c", "2", "0", "1e300", "\xCE\xB1", "-x"};
  const char* const joints[] = {"+", "-", "*", "/", "**", "^"};
  const char* const wrappers[] = {"(",    "exp(",  "log(", "sin(",       "tan(",
                                  "abs(", "sqrt(", "erf(", "minimum(b,", "where(x<c,1,"};
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same cases each time
  const auto pick = [&](const auto& list) { return list[random() % std::size(list)]; };
  const Eigen::VectorXd few = x.segment(1, 9);
  const Eigen::VectorXd y = few.array().sin();
  int fitted = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text = pick(operands);
    for (auto left = 1 + random() % 5; left > 0; --left) {
      if (random() % 2 == 0) text.insert(0, pick(wrappers)).append(")");
      text.append(pick(joints)).append(pick(operands));
    }
    if (round % 2 == 0) text[random() % text.size()] = static_cast<char>(random());
    try {
      const fastcurve::FormulaFit fit = fastcurve::fit_model(few, y, text);
      check(fit(few).allFinite(), "a fit is finite on its data: " + text);
      ++fitted;
      fit.confidence_band(few);
      if (round % 8 == 1) fit.solve(fit.integral(1.0, 2.0));
    } catch (const std::invalid_argument& error) {
      check(*error.what() != '\0', "a refusal has a reason");
    }
  }
  check(fitted > 50, "many random formulas are fitted");
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test
  test_decay();
  test_options();
  test_any_text();
}
