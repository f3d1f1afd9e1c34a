// Gauss-Legendre panels, of which the one whose halves disagree most with it is halved next.
#include "formula/quadrature.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::formula {
namespace {

// The five-point rule on [-1, 1].
constexpr std::array<double, 5> kNodes = {-0.90617984593866399, -0.53846931010568309, 0.0,
                                          0.53846931010568309, 0.90617984593866399};
constexpr std::array<double, 5> kWeights = {0.23692688505618909, 0.47862867049936647, 128.0 / 225.0,
                                            0.47862867049936647, 0.23692688505618909};

// As shares of the integral of |f|. Rounding in x keeps a singularity from the first.
constexpr double kWantedError = 1e-14;
constexpr double kAllowedError = 1e-5;
constexpr int kMostHalvings = 4000;

struct Panel {
  double lower;
  double upper;
  double value = 0.0;
  double error = 0.0;

  bool operator<(const Panel& other) const { return error < other.error; }
  double middle() const { return 0.5 * lower + 0.5 * upper; }
};

Panel measure_panel(const core::Curve& curve, double lower, double upper) {
  Panel panel{lower, upper};
  const Panel parts[] = {panel, {lower, panel.middle()}, {panel.middle(), upper}};
  const auto radius = [](const Panel& part) { return 0.5 * part.upper - 0.5 * part.lower; };
  std::array<double, 15> x{};
  std::array<double, 15> y{};
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = std::clamp(parts[i / 5].middle() + radius(parts[i / 5]) * kNodes[i % 5], lower, upper);
  }
  curve.evaluate_tile(x.data(), x.size(), y.data());
  double sums[3] = {};
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!std::isfinite(y[i]) && (x[i] == lower || x[i] == upper)) continue;  // a lone point
    if (!std::isfinite(y[i])) {
      core::refuse("the integral does not exist: the formula is ", y[i], " at x = ", x[i]);
    }
    sums[i / 5] += radius(parts[i / 5]) * kWeights[i % 5] * y[i];
  }
  panel.value = sums[1] + sums[2];
  panel.error = std::abs(panel.value - sums[0]);
  return panel;
}

}  // namespace

double integrate(const core::Curve& curve, const std::vector<double>& edges) {
  std::vector<Panel> panels;
  double size = 0.0;
  double error = 0.0;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    if (i % 1024 == 0) core::poll_interrupt();
    panels.push_back(measure_panel(curve, edges[i - 1], edges[i]));
    size += std::abs(panels.back().value);
    error += panels.back().error;
  }
  if (std::isfinite(size)) std::make_heap(panels.begin(), panels.end());
  for (int k = 0; k < kMostHalvings && error > kWantedError * size; ++k) {
    const Panel worst = panels.front();
    const double middle = worst.middle();
    if (middle <= worst.lower || middle >= worst.upper) break;
    std::pop_heap(panels.begin(), panels.end());
    panels.pop_back();
    error -= worst.error;
    for (const auto& [lower, upper] :
         {core::Interval{worst.lower, middle}, {middle, worst.upper}}) {
      panels.push_back(measure_panel(curve, lower, upper));
      error += panels.back().error;
      std::push_heap(panels.begin(), panels.end());
    }
  }
  // Beside a pole the doubles run out, and the last few hold much of the integral.
  const double sliver = 1e-9 * edges.back() - 1e-9 * edges.front();
  for (Panel& panel : panels) {
    const double width = panel.upper - panel.lower;
    if (width > std::min(sliver, 0x1p-50 * std::abs(panel.lower))) continue;
    panel.error = std::abs(panel.value);
    error += panel.error;
  }
  if (error > kAllowedError * size) {
    core::refuse("the integral does not converge near x = ",
                 std::max_element(panels.begin(), panels.end())->middle());
  }
  double total = 0.0;
  double lost = 0.0;  // Kahan's
  for (const Panel& panel : panels) {
    const double term = panel.value - lost;
    const double sum = total + term;
    lost = std::isfinite(sum) ? (sum - total) - term : 0.0;
    total = sum;
  }
  return total;
}

}  // namespace fastcurve::formula
