#pragma once

namespace fastcurve::simd {

struct CellKernels {};

}  // namespace fastcurve::simd
