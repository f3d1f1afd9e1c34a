// Sorting rows that are held as columns: by x, then y, then w, so that their order leaves no trace.
#pragma once

#include <cstddef>
#include <vector>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core {

/// Finite rows. It owns nothing.
struct RowSpan {
  double* x;
  double* y;
  double* w;  // may be null
  std::size_t n;

  RowSpan part(std::size_t begin, std::size_t end) const {
    return {x + begin, y + begin, w != nullptr ? w + begin : nullptr, end - begin};
  }
};

/// The least and the greatest of n >= 1 values.
Interval extent_of(const double* x, std::size_t n);

/// A counting sort of at least one row into parts of equal width. Returns where each starts.
std::vector<std::size_t> split_rows(const RowSpan& rows, std::size_t rows_per_part);

/// For few rows, or those that a split cannot part.
void sort_by_comparing(const RowSpan& rows);

/// In linear time unless x is clustered or tied.
void sort_rows(const RowSpan& rows);

}  // namespace fastcurve::core
