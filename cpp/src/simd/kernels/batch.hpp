#pragma once

#include "simd/batch_kernels.hpp"

namespace fastcurve::simd {
namespace {

constexpr BatchKernels kBatchKernels{};

}  // namespace
}  // namespace fastcurve::simd
