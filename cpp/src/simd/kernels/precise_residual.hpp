// The residual from a polynomial, right to its own last digits where it is far smaller than y.
#pragma once

#include <cstdint>

#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

/// Only the bits of each lane that are set in `mask`.
FASTCURVE_INLINE Vec keep_bits(Vec v, std::uint64_t mask) {
  std::uint64_t bits[kLanes];
  memcpy(bits, &v, sizeof v);
  for (std::uint64_t& entry : bits) entry &= mask;
  memcpy(&v, bits, sizeof v);
  return v;
}

/// What rounding took from sum = a + b.
FASTCURVE_INLINE Vec sum_error(Vec a, Vec b, Vec sum) {
  const Vec part = sum - a;
  return (a - (sum - part)) + (b - part);
}

/// What rounding took from product = a b.
FASTCURVE_INLINE Vec product_error(Vec a, Vec b, Vec product) {
#if defined(__FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  double errors[kLanes];
  for (int l = 0; l < kLanes; ++l) errors[l] = fma(lane(a, l), lane(b, l), -lane(product, l));
  return load(errors);
#else
  constexpr std::uint64_t kUpperHalf = ~std::uint64_t{0} << 27U;
  const Vec a_high = keep_bits(a, kUpperHalf);
  const Vec b_high = keep_bits(b, kUpperHalf);
  const Vec a_low = a - a_high;
  const Vec b_low = b - b_high;
  return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
#endif
}

/// y minus the polynomial that a NewtonForm describes, by Horner's rule with every rounding error
/// carried along. `Number` is double, or Vec for a polynomial in each lane.
template <class Number>
FASTCURVE_INLINE Vec precise_residual(Vec x, Vec y, int degree, const Number* nodes,
                                      const Number* scales, const Number* coef) {
  Vec value = coef[degree] - Vec{};
  Vec error{};
  for (int k = degree - 1; k >= 0; --k) {
    const Vec gap = x - nodes[k];
    const Vec factor = gap * scales[k];
    const Vec factor_error = sum_error(x, -nodes[k] - Vec{}, gap) * scales[k];
    const Vec product = value * factor;
    error = error * factor + (value * factor_error + product_error(value, factor, product));
    value = product + coef[k];
    error += sum_error(product, coef[k] - Vec{}, value);
  }
  return (y - value) - error;
}

}  // namespace
}  // namespace fastcurve::simd
