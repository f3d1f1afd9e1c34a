#pragma once

namespace fastcurve::simd {
struct BatchKernels {};
constexpr BatchKernels kBatchKernels{};
}  // namespace fastcurve::simd
