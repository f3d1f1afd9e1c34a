// The rotation behind Band, for loops that know their width when they are compiled.
#pragma once

#include <type_traits>

#include "linalg/band.hpp"

#ifdef __GNUC__
#define FASTCURVE_UNROLL _Pragma("GCC unroll 6")
#define FASTCURVE_ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define FASTCURVE_ALWAYS_INLINE inline
#define FASTCURVE_UNROLL
#endif

namespace fastcurve::core {

/// body(std::integral_constant<int, width>), for a width from 1 to kMostWidth.
template <class Body>
decltype(auto) with_width(int width, const Body& body) {
  switch (width) {
    case 1:
      return body(std::integral_constant<int, 1>());
    case 2:
      return body(std::integral_constant<int, 2>());
    case 3:
      return body(std::integral_constant<int, 3>());
    case 4:
      return body(std::integral_constant<int, 4>());
    case 5:
      return body(std::integral_constant<int, 5>());
    default:
      return body(std::integral_constant<int, kMostWidth>());
  }
}

/// A lighter term would be lost to underflow, and dividing by it could overflow.
inline constexpr double kLeastWeight = 1e-290;

/// Rotates weight (a . c - a[Width])^2 into the rows of a Band from `row` on, and spends `a`.
/// Returns what is left of the term.
template <int Width>
FASTCURVE_ALWAYS_INLINE double rotate_into(double* row, double weight,
                                           std::array<double, Width + 1>& a) {
  FASTCURVE_UNROLL
  for (int i = 0; i < Width; ++i, row += Width + 1) {
    const double x = a[i];
    const double total = row[0] + weight * x * x;
    if (x == 0.0 || total < kLeastWeight) continue;
    const double keep = row[0] / total;
    const double gain = weight * x / total;
    const auto mix = [&](double& stored, double& incoming) {
      const double miss = incoming - x * stored;
      // Untouched by an equation that agrees with it, so that tied x leave exact zeros.
      if (miss != 0.0) stored = keep * stored + gain * incoming;
      incoming = miss;
    };
    for (int k = 1; i + k < Width; ++k) mix(row[k], a[i + k]);
    mix(row[Width], a[Width]);
    row[0] = total;
    weight *= keep;
    if (weight == 0.0) return 0.0;
  }
  return weight * a[Width] * a[Width];
}

/// The same for an Equation, times `factor`.
template <int Width>
inline double rotate_into(double* row, const Equation& equation, double factor = 1.0) {
  std::array<double, Width + 1> a;
  for (int k = 0; k < Width; ++k) a[k] = equation.a[k];
  a[Width] = equation.target;
  return rotate_into<Width>(row, factor * equation.weight, a);
}

}  // namespace fastcurve::core
