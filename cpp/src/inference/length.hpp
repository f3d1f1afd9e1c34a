// Roots of sums of squares, safe from overflow and quick where they need not be.
#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core {

inline constexpr std::size_t kLengthRun = 512;
// A sum of squares within these bounds has lost nothing to overflow or underflow.
inline constexpr double kLeastSafeSquare = 1e-280;
inline constexpr double kMostSafeSquare = 1e280;

inline double length(double a, double b) {
  const double square = a * a + b * b;
  return square > kLeastSafeSquare && square < kMostSafeSquare ? std::sqrt(square)
                                                               : std::hypot(a, b);
}

/// The root of the sum of the squares of the curves, at n <= kLengthRun points.
inline void root_sum_squares(const std::vector<std::shared_ptr<const Curve>>& curves,
                             const double* x, std::size_t n, double* out) {
  std::array<double, kLengthRun> values;
  std::array<double, kLengthRun> squares{};
  for (const auto& curve : curves) {
    curve->evaluate_tile(x, n, values.data());
    for (std::size_t i = 0; i < n; ++i) squares[i] += values[i] * values[i];
  }
  for (std::size_t i = 0; i < n; ++i) out[i] = std::sqrt(squares[i]);
  for (std::size_t i = 0; i < n; ++i) {
    if (!(squares[i] > kLeastSafeSquare && squares[i] < kMostSafeSquare) && !std::isnan(x[i])) {
      out[i] = 0.0;
      for (const auto& curve : curves) out[i] = std::hypot(out[i], (*curve)(x[i]));
      if (std::isnan(out[i])) out[i] = HUGE_VAL;  // a curve's coefficients overflowed
    }
  }
}

}  // namespace fastcurve::core
