// Borrowed views of many series: what every batch takes.
#pragma once

#include <cstdint>
#include <vector>

#include "fastcurve/core/data.hpp"

namespace fastcurve::core {

/// The rows of each label that occurs, in their original order.
struct Groups {
  /// Borrows the n labels. Rows whose label is not among the `range` integers from `least` up
  /// belong to no group. Time and memory grow with n + range.
  Groups(const std::int64_t* labels_of_rows, std::size_t n, std::int64_t least, std::size_t range);

  std::size_t size() const { return labels.size(); }

  const std::int64_t* row_labels;
  std::size_t rows;
  std::int64_t first_label;
  std::vector<std::int64_t> labels;  // ascending
  std::vector<std::size_t> starts;   // (size() + 1): where each begins once the rows are in order
  /// (parts, range + 1): where the first row of each label goes, for each equal part of the rows.
  /// Empty if the rows are in order already.
  std::vector<std::vector<std::size_t>> places;
};

/// Series of one length on a grid, counted in C order; or the rows that share a label.
struct Series {
  /// How far a column moves from one series to the next along a dimension, in bytes. A column that
  /// all series share has zeros.
  struct Dimension {
    std::size_t size = 1;
    std::ptrdiff_t x = 0;
    std::ptrdiff_t y = 0;
    std::ptrdiff_t w = 0;
    std::ptrdiff_t mask = 0;
  };

  Data data;  // the series at index (0, 0, ...), or the rows of all groups
  std::vector<Dimension> dimensions;
  const Groups* groups = nullptr;  // instead of dimensions
};

}  // namespace fastcurve::core
