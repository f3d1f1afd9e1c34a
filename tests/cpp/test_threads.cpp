// Every threaded path, from two callers at once. It is meant to run under ThreadSanitizer too.
#include <cmath>
#include <fastcurve/core/block_medians.hpp>
#include <fastcurve/core/config.hpp>
#include <fastcurve/fastcurve.hpp>
#include <stdexcept>
#include <thread>
#include <vector>

#include "check.hpp"

namespace {

using Eigen::VectorXd;

constexpr int kRows = 90000;

std::vector<double> results(const VectorXd& x, const VectorXd& y,
                            const fastcurve::PolynomialFit& shared) {
  fastcurve::PolynomialOptions robust;
  robust.robust = true;
  fastcurve::SegmentsOptions two;
  two.segments = 2;
  fastcurve::SplineOptions few;
  few.knot_count = 8;
  const auto medians = fastcurve::core::block_medians({{x.data(), kRows}, {y.data(), kRows}},
                                                      [](std::size_t) { return 20; });

  VectorXd bad = y;
  bad[kRows / 2] = bad[kRows - 1] = NAN;
  check_throws<std::invalid_argument>([&] { fastcurve::fit_polynomial(x, bad, 2); }, "index 45000");
  return {fastcurve::fit_polynomial(x.array().pow(20), y, 4).statistics().rss,
          fastcurve::fit_polynomial(x, y, 1, robust).statistics().rss,
          fastcurve::fit_segments(x, y, two).statistics().rss,
          fastcurve::fit_spline(x, y, few)(x).sum(),
          shared.confidence_band(x).upper.sum(),
          medians.y[7]};
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test
  const VectorXd count = VectorXd::LinSpaced(kRows, 0, kRows - 1);
  const VectorXd x = count.array().sin().abs();
  const VectorXd y = (x.array() - 0.3).abs() + 0.1 * (count.array() * count.array()).sin();

  fastcurve::core::set_num_threads(1);
  const std::vector<double> expected = results(x, y, fastcurve::fit_polynomial(x, y, 3));

  fastcurve::core::set_num_threads(4);
  const auto shared = fastcurve::fit_polynomial(x, y, 3);
  const auto caller = [&] { check(results(x, y, shared) == expected, "threads change no bit"); };
  std::thread other(caller);
  caller();
  other.join();
}
