// One step of the search for Leja points.
#pragma once

#include "simd/kernels/newton_form.hpp"

namespace fastcurve::simd {
namespace {

std::size_t leja_step(const double* x, double* size, std::size_t n, double node, double scale,
                      double gain) {
  const std::size_t whole = n - n % kLanes;
  Vec best = splat(-1.0);
  Vec best_at{};
  Vec at = lane_numbers();
  for (std::size_t i = 0; i < whole; i += kLanes, at += static_cast<double>(kLanes)) {
    const Vec value = load(size + i) * gain * magnitude(newton_factor(load(x + i), node, scale));
    store(size + i, value);
    best_at = max(value > best ? at : Vec{}, best_at);
    best = max(value, best);
  }
  double largest = -1.0;
  std::size_t index = 0;
  const auto offer = [&](double value, std::size_t i) {
    if (value > largest || (value == largest && i < index)) {
      largest = value;
      index = i;
    }
  };
  for (int i = 0; i < kLanes; ++i) offer(lane(best, i), static_cast<std::size_t>(lane(best_at, i)));
  for (std::size_t i = whole; i < n; ++i) {
    size[i] = size[i] * gain * fabs(x[i] * scale - node * scale);
    offer(size[i], i);
  }
  return index;
}

}  // namespace
}  // namespace fastcurve::simd
