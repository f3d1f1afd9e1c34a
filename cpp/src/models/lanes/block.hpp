// The caller's columns, as the panels that the lane kernel reads.
#pragma once

#include <vector>

#include "fastcurve/core/data.hpp"
#include "simd/batch_kernels.hpp"

namespace fastcurve::core {

/// Series side by side. Series s goes to row first + s * step of the batch.
struct Block {
  std::size_t first = 0;
  std::size_t step = 1;
  std::size_t series = 0;
  std::size_t rows = 0;
  const double* lengths = nullptr;  // as in simd::BatchTask
  bool shared = false;              // x, w and mask are those of every series of the batch
  bool omit_nan = false;
  simd::Panel x{};
  simd::Panel y{};
  simd::Panel w{};  // weights or sigma; data is null if there are none, as for the mask
  simd::Panel mask{};
};

/// The column that lies `steps` times `stride` bytes further on.
inline Column moved(Column column, std::ptrdiff_t stride, std::size_t steps) {
  column.data = static_cast<const char*>(column.data) + stride * static_cast<std::ptrdiff_t>(steps);
  return column;
}

/// The column and its neighbours `stride` bytes apart, `series` in all, as doubles: in place, or
/// converted into `buffer` in the order in which they lie.
simd::Panel to_panel(const Column& column, std::ptrdiff_t stride, std::size_t series,
                     std::vector<double>& buffer);

/// The same, but floats too may stay in place.
simd::Panel to_y_panel(const Column& column, std::ptrdiff_t stride, std::size_t series,
                       std::vector<double>& buffer);

/// simd::BatchTask::root, from the block's w and mask.
simd::Panel roots_of_weights(const Block& block, Weighting weighting, std::vector<double>& buffer);

}  // namespace fastcurve::core
