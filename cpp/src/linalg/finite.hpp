#pragma once

#include <cmath>
#include <limits>

#include "simd/kernels.hpp"

namespace fastcurve::core {

inline bool all_finite(const double* values, std::size_t n) {
  return simd::kernels().all_within(values, n, std::numeric_limits<double>::lowest(), HUGE_VAL);
}

}  // namespace fastcurve::core
