// A threaded pass that keeps a record for each cell, in bounded memory.
#pragma once

#include <algorithm>

#include "rows/reduce.hpp"
#include "summary/cell_sums.hpp"

namespace fastcurve::core {

/// The results of of_range(begin, end) over chunks of the rows, merged in order.
template <class Result, class OfRange>
Result reduce_chunks(const Rows& rows, const Cells& cells, double nanoseconds_per_row,
                     const OfRange& of_range, void (Result::*merge)(const Result&)) {
  // Each chunk zeroes and merges a record for every cell, which takes as long as summing 64 sorted
  // rows. So beyond a few chunks, which most machines have threads for, they must be far longer.
  constexpr std::size_t kLeastRowsPerCell = 64;
  constexpr std::size_t kFewChunks = 4;
  constexpr std::size_t kAmpleRowsPerCell = 512;
  // Bounds the records of all chunks together to some 16 MB, unless one chunk alone needs more.
  constexpr std::size_t kMostRecords = std::size_t{1} << 17U;
  const std::size_t rows_per_cell = rows.size() / cells.size();
  const std::size_t affordable = std::min({rows_per_cell / kLeastRowsPerCell,
                                           std::max(kFewChunks, rows_per_cell / kAmpleRowsPerCell),
                                           kMostRecords / cells.size()});
  return reduce(rows.size(), nanoseconds_per_row, of_range, merge,
                std::clamp<std::size_t>(affordable, 1, Chunks::kMost));
}

}  // namespace fastcurve::core
