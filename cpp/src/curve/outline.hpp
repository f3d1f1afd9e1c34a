// What solving and inverting need to know of a curve on a range.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "fastcurve/core/piecewise.hpp"
#include "linalg/bracket.hpp"

namespace fastcurve::core {

inline constexpr double kLargestDouble = std::numeric_limits<double>::max();

inline bool are_neighbours(double a, double b) { return std::nextafter(a, HUGE_VAL) == b; }

inline VectorFunction as_function(const Curve& curve) {
  return [&curve](const double* x, std::size_t n, double* out) { curve.evaluate_tile(x, n, out); };
}

/// The ends of a range and the turning points between them.
struct Curve::Outline {
  Outline(const Curve& curve, Interval within);

  /// As Curve::solve.
  std::vector<double> roots(const Curve& curve, double target) const;

  /// Whether a pole, or a stretch where the curve is undefined, lies between points i and i + 1.
  bool is_broken(std::size_t i) const;

  /// Whether the curve may take this value at several x.
  bool may_repeat(double value) const;
  bool repeats_all() const {
    return repeated.size() == 1 && repeated[0].lower == -HUGE_VAL && repeated[0].upper == HUGE_VAL;
  }

  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> tolerance;
  double sign;  // of the rise from end to end
  /// The values of the stretches that are flat or run against `sign`; disjoint and ascending.
  std::vector<Interval> repeated;
  /// The inverse, if the curve is straight between these points and nowhere flat.
  std::optional<PiecewisePolynomial> chords;

 private:
  std::vector<Interval> find_repeated() const;
  std::optional<PiecewisePolynomial> find_chords() const;
};

}  // namespace fastcurve::core
