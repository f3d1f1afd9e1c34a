// Vec: FASTCURVE_LANES doubles, with arithmetic, comparisons and ?: by lane. One lane is a plain
// double, for compilers without vector extensions.
#pragma once

#include <math.h>
#include <string.h>

#include <cstddef>

namespace fastcurve::simd {
namespace {

constexpr int kLanes = FASTCURVE_LANES;

#if FASTCURVE_LANES > 1
using Vec = double __attribute__((vector_size(kLanes * sizeof(double))));
#define FASTCURVE_INLINE inline __attribute__((always_inline))
#else
using Vec = double;
#define FASTCURVE_INLINE inline
#endif

FASTCURVE_INLINE Vec splat(double value) { return value - Vec{}; }

FASTCURVE_INLINE Vec load(const double* from) {
  Vec v;
  memcpy(&v, from, sizeof v);
  return v;
}

FASTCURVE_INLINE void store(double* to, Vec v) { memcpy(to, &v, sizeof v); }

/// Asks for the memory of from[offset]. It may lie beyond the array: a hint cannot fault.
template <class Number>
FASTCURVE_INLINE void prefetch_at([[maybe_unused]] const Number* from,
                                  [[maybe_unused]] std::ptrdiff_t offset) {
#if FASTCURVE_LANES > 1
  const std::size_t address = reinterpret_cast<std::size_t>(from) + offset * sizeof(Number);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave the array
  __builtin_prefetch(reinterpret_cast<const void*>(address));
#endif
}

/// For the memory that a scan will reach soon.
FASTCURVE_INLINE void prefetch_ahead(const double* at) {
  constexpr std::ptrdiff_t kEntriesAhead = 128;
  prefetch_at(at, kEntriesAhead);
}

FASTCURVE_INLINE double lane(Vec v, int index) {
  double lanes[kLanes];
  store(lanes, v);
  return lanes[index];
}

// Both give `b` where `a` is NaN.
FASTCURVE_INLINE Vec min(Vec a, Vec b) { return a < b ? a : b; }
FASTCURVE_INLINE Vec max(Vec a, Vec b) { return a > b ? a : b; }
FASTCURVE_INLINE Vec magnitude(Vec v) { return max(-v, v); }

FASTCURVE_INLINE Vec square_root(Vec v) {
  double lanes[kLanes];
  store(lanes, v);
  for (double& value : lanes) value = sqrt(value);
  return load(lanes);
}

FASTCURVE_INLINE double sum_lanes(Vec v) {
  double total = lane(v, 0);
  for (int i = 1; i < kLanes; ++i) total += lane(v, i);
  return total;
}

/// 0, 1, 2, ...
FASTCURVE_INLINE Vec lane_numbers() {
  double lanes[kLanes];
  for (int i = 0; i < kLanes; ++i) lanes[i] = i;
  return load(lanes);
}

/// to[0 .. size) = from[0 .. n), then `fill`.
FASTCURVE_INLINE void copy_padded(const double* from, std::size_t n, double* to, std::size_t size,
                                  double fill) {
  for (std::size_t i = 0; i < size; ++i) to[i] = i < n ? from[i] : fill;
}

}  // namespace
}  // namespace fastcurve::simd
