// Mehrotra's interior-point method. In a Newton step each inequality is one more weighted equation,
// so a step is one banded solve, and rotations keep their digits as the weights part without limit.
#include "models/spline/shapes/inequalities.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

// A violation of this size is the rounding of coefficients of order 1.
constexpr double kRoundingOfRule = 0x1p-50;
// The duality gap bounds the weighted squares of the curve's error: here to 1e-11 of y.
constexpr double kLeastGap = 1e-22;
// A step stops at this share of the way to the nearest boundary.
constexpr double kStepShare = 0.995;
// Some 20 are usual.
constexpr int kMostNewtonSteps = 300;

/// The move from the free minimiser, and for each rule its slack s > 0 and multiplier z > 0.
struct Iterate {
  std::vector<double> move;
  std::vector<double> s;
  std::vector<double> z;
};

/// How far one can go along `change` before an entry of `values` reaches zero.
double room(const std::vector<double>& values, const std::vector<double>& change) {
  double most = HUGE_VAL;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (change[i] < 0.0) most = std::min(most, -values[i] / change[i]);
  }
  return most;
}

double room(const Iterate& at, const Iterate& step) {
  return std::min(room(at.s, step.s), room(at.z, step.z));
}

/// Towards the point at which each s z equals its `aim`. `unmet` is each rule's value less its s.
Iterate newton_step(const std::vector<Inequality>& rules, const Band& system,
                    const BandSolver& solve, const Iterate& at, const std::vector<double>& unmet,
                    const std::vector<double>& aim) {
  poll_interrupt();
  Band band(system.size(), std::max(system.width(), 3));
  for (std::size_t j = 0, i = 0; j < system.size(); ++j) {
    Equation row = system.equation(j);
    row.target =
        -std::inner_product(row.a.begin(), row.a.begin() + system.width(), &at.move[j], 0.0);
    band.add(j, row);
    for (; i < rules.size() && rules[i].first == j; ++i) {
      const auto& a = rules[i].a;
      band.add(j, {at.z[i] / at.s[i], {a[0], a[1], a[2]}, aim[i] / at.z[i] - unmet[i]});
    }
  }
  Iterate step{solve(band), at.s, at.z};
  for (std::size_t i = 0; i < rules.size(); ++i) {
    step.s[i] = rules[i].at(step.move) + unmet[i];
    step.z[i] = (aim[i] - at.z[i] * step.s[i]) / at.s[i] - at.z[i];
  }
  return step;
}

}  // namespace

void impose(const std::vector<Inequality>& rules, const Band& system, double weight,
            const BandSolver& solve, std::vector<double>& c) {
  const std::size_t count = rules.size();
  std::vector<double> slack(count);
  double worst = 0.0;
  for (std::size_t i = 0; i < count; ++i) {
    slack[i] = rules[i].at(c) - rules[i].least;
    worst = std::max(worst, -slack[i]);
  }
  if (worst <= kRoundingOfRule) return;

  Iterate at{std::vector<double>(c.size()), slack, slack};
  std::vector<double> unmet(count);
  std::vector<double> aim(count);
  // The start takes its scale from a trial step, as the multipliers' is not known beforehand.
  for (std::size_t i = 0; i < count; ++i) {
    at.s[i] = std::abs(slack[i]) + worst;
    at.z[i] = weight * worst / static_cast<double>(count);
    unmet[i] = slack[i] - at.s[i];
  }
  const Iterate trial = newton_step(rules, system, solve, at, unmet, aim);
  double product = 0.0;
  for (std::size_t i = 0; i < count; ++i) {
    at.s[i] = std::max(at.s[i], std::abs(at.s[i] + trial.s[i]));
    product = std::max(product, worst * std::max(at.z[i], at.z[i] + trial.z[i]));
    unmet[i] = slack[i] - at.s[i];
  }
  for (std::size_t i = 0; i < count; ++i) at.z[i] = product / at.s[i];

  for (int steps = 0;; ++steps) {
    const double gap = std::inner_product(at.s.begin(), at.s.end(), at.z.begin(), 0.0);
    const double violation = -*std::min_element(unmet.begin(), unmet.end());
    if (gap <= kLeastGap * weight && violation <= kRoundingOfRule / 8) break;
    if (steps == kMostNewtonSteps || !std::isfinite(gap)) {
      refuse<Undetermined>(
          "the spline's shape cannot be imposed in double precision; smooth more, or use fewer "
          "knots");
    }
    std::fill(aim.begin(), aim.end(), 0.0);
    const Iterate direct = newton_step(rules, system, solve, at, unmet, aim);
    const double reach = std::min(1.0, room(at, direct));
    double left = 0.0;
    for (std::size_t i = 0; i < count; ++i) {
      left += (at.s[i] + reach * direct.s[i]) * (at.z[i] + reach * direct.z[i]);
    }
    const double centre = std::pow(left / gap, 3) * gap / static_cast<double>(count);
    for (std::size_t i = 0; i < count; ++i) aim[i] = centre - reach * direct.s[i] * direct.z[i];
    const Iterate step = newton_step(rules, system, solve, at, unmet, aim);
    const double length = std::min(1.0, kStepShare * room(at, step));
    for (std::size_t j = 0; j < system.size(); ++j) at.move[j] += length * step.move[j];
    for (std::size_t i = 0; i < count; ++i) {
      at.s[i] += length * step.s[i];
      at.z[i] += length * step.z[i];
      unmet[i] *= 1.0 - length;
    }
  }
  for (std::size_t j = 0; j < system.size(); ++j) c[j] += at.move[j];
}

}  // namespace fastcurve::core
