// One step of reweighting, and what it changed.
#pragma once

#include "simd/kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

WeightChange replace_weights(const double* fresh, const double* y, std::size_t n, double* u) {
  Vec weight{};
  Vec squared_change{};
  Vec accepted{};
  Vec lowest = splat(HUGE_VAL);
  Vec highest = splat(-HUGE_VAL);
  const auto add = [&](Vec now, Vec before, Vec value) {
    weight += now;
    squared_change += (now - before) * (now - before);
    accepted += now > 0.0 ? splat(1.0) : Vec{};
    lowest = min(now > 0.0 ? value : splat(HUGE_VAL), lowest);
    highest = max(now > 0.0 ? value : splat(-HUGE_VAL), highest);
  };
  const std::size_t whole = n - n % kLanes;
  for (std::size_t i = 0; i < whole; i += kLanes) add(load(fresh + i), load(u + i), load(y + i));
  const auto last = [&](const double* values) {
    double padded[kLanes];
    copy_padded(values + whole, n - whole, padded, kLanes, 0.0);
    return load(padded);
  };
  add(last(fresh), last(u), last(y));
  memcpy(u, fresh, n * sizeof(double));

  WeightChange found{sum_lanes(weight), sum_lanes(squared_change), n - sum_lanes(accepted),
                     HUGE_VAL, -HUGE_VAL};
  for (int i = 0; i < kLanes; ++i) {
    if (lane(lowest, i) < found.lowest) found.lowest = lane(lowest, i);
    if (lane(highest, i) > found.highest) found.highest = lane(highest, i);
  }
  return found;
}

}  // namespace
}  // namespace fastcurve::simd
