#pragma once

#include "simd/cell_kernels.hpp"

namespace fastcurve::simd {
namespace {

constexpr CellKernels kCellKernels{};

}  // namespace
}  // namespace fastcurve::simd
