// A few straight pieces, with each lane's piece chosen by comparing and blending.
#pragma once

#include "simd/kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

// The narrow sets take three instructions for a blend.
constexpr std::size_t kMostLines = kLanes > 2 ? 3 * kLanes : kLanes;

/// Of so many vectors of x. Returns zeros, with NaN where a result is not finite.
template <int Vectors>
FASTCURVE_INLINE Vec lines_at(const Lines& lines, const double* x, double* out) {
  Vec origin[Vectors];
  Vec level[Vectors];
  Vec slope[Vectors];
  for (int j = 0; j < Vectors; ++j) {
    origin[j] = splat(lines.origins[0]);
    level[j] = splat(lines.coef[0]);
    slope[j] = splat(lines.coef[1]);
  }
  for (std::size_t p = 1; p < lines.count; ++p) {
    const Vec its_origin = splat(lines.origins[p]);
    const Vec its_level = splat(lines.coef[2 * p]);
    const Vec its_slope = splat(lines.coef[2 * p + 1]);
    for (int j = 0; j < Vectors; ++j) {
      const auto beyond = load(x + j * kLanes) >= lines.breaks[p - 1];
      origin[j] = beyond ? its_origin : origin[j];
      level[j] = beyond ? its_level : level[j];
      slope[j] = beyond ? its_slope : slope[j];
    }
  }
  Vec zeros{};
  for (int j = 0; j < Vectors; ++j) {
    const Vec value = slope[j] * ((load(x + j * kLanes) - origin[j]) * lines.scale) + level[j];
    store(out + j * kLanes, value);
    zeros += value * 0.0;
  }
  return zeros;
}

bool evaluate_lines(const Lines& given, const double* x, std::size_t n, double* out) {
  constexpr int kVectors = 2;  // more would not fit the registers
  constexpr std::size_t kGroup = std::size_t{kVectors} * kLanes;
  const Lines lines = given;  // which no store can change
  Vec zeros{};
  std::size_t at = 0;
  for (; at + kGroup <= n; at += kGroup) zeros += lines_at<kVectors>(lines, x + at, out + at);
  for (; at < n; ++at) {
    double same[kLanes];
    double values[kLanes];
    store(same, splat(x[at]));
    zeros += lines_at<1>(lines, same, values);
    out[at] = values[0];
  }
  return sum_lanes(zeros) == 0.0;
}

}  // namespace
}  // namespace fastcurve::simd
