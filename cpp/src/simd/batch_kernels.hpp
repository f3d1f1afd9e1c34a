#pragma once

namespace fastcurve::simd {

struct BatchKernels {};

}  // namespace fastcurve::simd
