// What the kernels that fit one series in each vector lane share. Only plain structs belong here.
#pragma once

#include <cstddef>

#include "drivers/batch/verdict.hpp"
#include "simd/isa.hpp"

namespace fastcurve::simd {

/// Entry (row, series) is data[row * row_step + series * series_step].
struct Panel {
  const double* data;
  std::ptrdiff_t row_step;
  std::ptrdiff_t series_step;
  const float* floats;  // stands in for `data` unless it is null
};

/// Series side by side.
struct Panels {
  std::size_t series;
  std::size_t rows;
  const double* lengths;  // (series): rows beyond these do not count; null if all do
  Panel x;
  Panel y;
  Panel root;  // of the weights, negative for a bad one; data is null for all ones
};

/// Which series may need other errors than the textbook's.
enum NoiseCheck : std::uint8_t {
  kTextbookNoise,  // none
  kTestedNoise,    // those in which the tests of noise="auto" find something
  kAnyNoise,       // all
};

}  // namespace fastcurve::simd
