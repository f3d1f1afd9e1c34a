#include "curve/places.hpp"

#include <algorithm>
#include <cmath>

namespace fastcurve::core {
namespace {

constexpr int kStepsOverRange = 128;
constexpr int kStepsBetweenTurns = 4;
// The first and last step outward, as powers of two times the width of the domain.
constexpr int kNearestStep = -20;
constexpr int kFarthestStep = 40;
constexpr int kHalvingsToEdge = 64;

void add_steps(std::vector<double>& places, double from, double to, int steps) {
  for (int i = 0; i <= steps; ++i) {
    const double share = static_cast<double>(i) / steps;
    places.push_back(std::clamp(from * (1.0 - share) + to * share, from, to));
  }
}

}  // namespace

std::vector<double> places_within(const Curve& curve, Interval range) {
  std::vector<double> turns = curve.turning_points(range);
  turns.push_back(range.upper);
  std::vector<double> places;
  double from = range.lower;
  for (const double to : turns) {
    if (to > from) add_steps(places, from, to, kStepsBetweenTurns);
    from = std::max(from, to);
  }
  add_steps(places, range.lower, range.upper, kStepsOverRange);
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

std::vector<double> places_beyond(const Curve& curve, Side side) {
  const auto [lower, upper] = curve.domain();
  const double end = side == Side::upper ? upper : lower;
  const double half = lower < upper ? upper / 2 - lower / 2 : std::max(std::abs(end), 1.0);
  const auto is_defined = [&](double x) { return std::isfinite(x) && std::isfinite(curve(x)); };
  std::vector<double> places{end};
  for (int power = kNearestStep; power <= kFarthestStep; ++power) {
    double next = end + std::ldexp(side == Side::upper ? half : -half, power + 1);
    if (is_defined(next)) {
      if (next != places.back()) places.push_back(next);
      continue;
    }
    double edge = places.back();
    for (int i = 0; i < kHalvingsToEdge; ++i) {
      const double middle = edge / 2 + next / 2;
      (is_defined(middle) ? edge : next) = middle;
    }
    if (edge != places.back()) places.push_back(edge);
    break;
  }
  return places;
}

}  // namespace fastcurve::core
