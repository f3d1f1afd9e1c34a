// Scans that only compare. They keep their flags and counts as doubles: on the baseline set, the
// compiler takes vectors of 64-bit integers apart.
#pragma once

#include "simd/kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

bool all_within(const double* x, std::size_t n, double lower, double upper) {
  const auto keep_inside = [=](Vec flags, Vec v) {
    flags = v >= lower ? flags : Vec{};
    return v < upper ? flags : Vec{};
  };
  Vec even = splat(1.0);  // two, so that one need not wait for the other
  Vec odd = even;
  std::size_t i = 0;
  for (; i + kLanes + kLanes <= n; i += kLanes + kLanes) {
    even = keep_inside(even, load(x + i));
    odd = keep_inside(odd, load(x + i + kLanes));
  }
  bool within = sum_lanes(even * odd) == kLanes;
  for (; i < n; ++i) within = within && x[i] >= lower && x[i] < upper;
  return within;
}

void find_slots(const double* x, std::size_t n, double start, double per_unit, double last,
                std::uint32_t* slot) {
  const auto slots_at = [=](Vec v, std::uint32_t* to, std::size_t count) {
    double lanes[kLanes];
    store(lanes, min(max((v - start) * per_unit, Vec{}), splat(last)));
    for (std::size_t k = 0; k < count; ++k) to[k] = static_cast<std::int32_t>(lanes[k]);
  };
  std::size_t i = 0;
  for (; i + kLanes <= n; i += kLanes) slots_at(load(x + i), slot + i, kLanes);
  for (; i < n; ++i) slots_at(splat(x[i]), slot + i, 1);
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
  Vec flags = splat(1.0);
  std::size_t i = 1;
  for (; i + kLanes <= n; i += kLanes) {
    flags = load(x + i - 1) <= load(x + i) ? flags : Vec{};
    flags = load(y + i) * 0.0 == 0.0 ? flags : Vec{};
  }
  bool good = sum_lanes(flags) == kLanes;
  for (; i < n; ++i) good = good && x[i - 1] <= x[i] && fabs(y[i]) < HUGE_VAL;
  return good && fabs(y[0]) < HUGE_VAL && x[0] > -HUGE_VAL && x[n - 1] < HUGE_VAL;
}

}  // namespace
}  // namespace fastcurve::simd
