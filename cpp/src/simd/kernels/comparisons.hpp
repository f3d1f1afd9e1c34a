// Scans that only compare.
#pragma once

#include "simd/kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

bool all_within(const double* x, std::size_t n, double lower, double upper) {
  const std::size_t whole = n - n % kLanes;
  auto inside = Vec{} == 0.0;
  for (std::size_t i = 0; i < whole; i += kLanes) {
    const Vec v = load(x + i);
    inside &= (v >= lower) & (v < upper);
  }
  bool within = sum_lanes(inside ? Vec{} : splat(1.0)) == 0.0;
  for (std::size_t i = whole; i < n; ++i) within = within && x[i] >= lower && x[i] < upper;
  return within;
}

Counts count_around(const double* values, std::size_t n, double pivot) {
  Counts counts{0, 0};
  for (std::size_t i = 0; i < n; ++i) {
    counts.less += values[i] < pivot ? 1 : 0;
    counts.greater += values[i] > pivot ? 1 : 0;
  }
  return counts;
}

bool ascending_and_finite(const double* x, const double* y, std::size_t n) {
  if (n == 0) return true;
  std::size_t good = 0;
  for (std::size_t i = 1; i < n; ++i) good += (x[i - 1] <= x[i]) & (fabs(y[i]) < HUGE_VAL);
  return good == n - 1 && fabs(y[0]) < HUGE_VAL && x[0] > -HUGE_VAL && x[n - 1] < HUGE_VAL;
}

}  // namespace
}  // namespace fastcurve::simd
