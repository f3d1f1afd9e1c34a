// exp, log, sin and cos of a Vec, to within two units in the last place. Each reduces its argument
// and sums a Taylor series, whose first term left out is below 2^-56 of the result.
#pragma once

#include <float.h>

#include <cstdint>

#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

#if FASTCURVE_LANES > 1

using Bits = std::uint64_t __attribute__((vector_size(sizeof(Vec))));

FASTCURVE_INLINE Bits bits_of(Vec v) { return reinterpret_cast<Bits>(v); }
FASTCURVE_INLINE Vec from_bits(Bits bits) { return reinterpret_cast<Vec>(bits); }

// Adding this rounds to a whole number, and leaves that in the low bits.
constexpr double kRounder = 0x1.8p52;
// The high part has 32 bits, so that its product with an exponent is exact.
constexpr double kLog2High = 0x1.62e42feep-1;
constexpr double kLog2Low = 0x1.a39ef35793c76p-33;

constexpr double inverse_factorial(int n) {
  double product = 1.0;
  for (int k = 2; k <= n; ++k) product *= k;
  return 1.0 / product;
}

/// The sum of Term::at(k) z^(k - First) for k in [First, Last], given z and z^2. Taking two terms
/// a step halves the chain of dependent products.
template <class Term, int First, int Last>
FASTCURVE_INLINE Vec series(Vec z, Vec square) {
  constexpr double kFirst = Term::at(First);
  if constexpr (First == Last) {
    return splat(kFirst);
  } else {
    constexpr double kSecond = Term::at(First + 1);
    const Vec pair = kSecond * z + kFirst;
    if constexpr (First + 1 == Last) return pair;
    if constexpr (First + 1 < Last) return series<Term, First + 2, Last>(z, square) * square + pair;
  }
}

struct ExpTerm {
  static constexpr double at(int k) { return inverse_factorial(k); }
};
struct AtanhTerm {
  static constexpr double at(int k) { return 2.0 / (2 * k + 1); }
};
struct SineTerm {
  static constexpr double at(int k) { return (k % 2 == 0 ? 1 : -1) * inverse_factorial(2 * k + 1); }
};

/// 2^k e^r, with |r| <= log(2) / 2. Results under 3e-308, slow to multiply, become 0.
FASTCURVE_INLINE Vec exponential(Vec v) {
  v = min(splat(710.0), v);
  const Vec shifted = v * 0x1.71547652b82fep0 + kRounder;
  const Vec k = shifted - kRounder;
  const Vec r = (v - k * kLog2High) - k * kLog2Low;
  const Vec square = r * r;
  const Vec half_scale = from_bits((bits_of(shifted) + 1022) << 52);  // as 2^1024 is no double
  const Vec result = (2.0 * (series<ExpTerm, 2, 13>(r, square) * square + r) + 2.0) * half_scale;
  return v < -708.0 ? Vec{} : result;
}

/// k log 2 + 2 atanh((m - 1) / (m + 1)), with m between the roots of 1/2 and 2.
FASTCURVE_INLINE Vec logarithm(Vec v) {
  const auto is_tiny = v < DBL_MIN;
  const Bits bits = bits_of(is_tiny ? v * 0x1p54 : v);
  const Bits biased = (bits + (bits_of(splat(1.0)) - bits_of(splat(0x1.6a09e667f3bcdp-1)))) >> 52;
  const Vec f = from_bits(bits - ((biased - 1023) << 52)) - 1.0;
  const Vec k = from_bits(biased + bits_of(splat(kRounder))) -
                (is_tiny ? splat(kRounder + 1023 + 54) : splat(kRounder + 1023));
  const Vec s = f / (f + 2.0);
  const Vec z = s * s;
  const Vec rest = s * (z * series<AtanhTerm, 1, 10>(z, z * z) - f);  // 2 s = f - s f
  const Vec result = k * kLog2High + (f + (rest + k * kLog2Low));
  return v > 0.0 ? (v <= DBL_MAX ? result : v) : v == 0.0 ? splat(-HUGE_VAL) : splat(NAN);
}

/// The products with the parts of pi are exact up to here.
constexpr double kLargestQuickAngle = 0x1p22;

/// sin(v + shift pi) for a shift of 0 or 1/2: +-sin r, with |r| <= pi / 2.
FASTCURVE_INLINE Vec shifted_sine(Vec v, double shift) {
  const Vec shifted = (v * 0x1.45f306dc9c883p-2 + shift) + kRounder;
  const Vec k = (shifted - kRounder) - shift;
  const Vec r = ((v - k * 0x1.921fb54p1) - k * 0x1.10b461p-29) - k * 0x1.a62633145c06ep-57;
  const Vec z = r * r;
  const Vec result = r * z * series<SineTerm, 1, 10>(z, z * z) + r;
  return from_bits(bits_of(result) ^ (bits_of(shifted) << 63));
}

#else

inline Vec exponential(Vec v) { return exp(v); }
inline Vec logarithm(Vec v) { return log(v); }
constexpr double kLargestQuickAngle = HUGE_VAL;
inline Vec shifted_sine(Vec v, double shift) { return shift == 0.0 ? sin(v) : cos(v); }

#endif

}  // namespace
}  // namespace fastcurve::simd
