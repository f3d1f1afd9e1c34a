// The medians of blocks of rows in order of x, without sorting the rows.
#pragma once

#include <functional>
#include <vector>

#include "fastcurve/core/curve.hpp"
#include "fastcurve/core/data.hpp"

namespace fastcurve::core {

struct BlockMedians {
  std::vector<double> x;  // strictly ascending
  std::vector<double> y;
  Interval domain;
};

/// Cuts the n rows that count into blocks(n) blocks, the first n % blocks of them one row longer.
/// A run of equal x goes whole to the block in which it starts, and an emptied block vanishes.
/// Weights matter only in that a zero leaves its row out.
BlockMedians block_medians(const Data& data, const std::function<std::size_t(std::size_t)>& blocks);

}  // namespace fastcurve::core
