// The one way into the series of a batch: singly, or in blocks of neighbours.
#pragma once

#include <array>
#include <memory>
#include <stdexcept>
#include <utility>

#include "fastcurve/core/series.hpp"

namespace fastcurve::core {

/// Each column of a Data, and how it moves from one series to the next.
inline constexpr std::array<std::pair<Column Data::*, std::ptrdiff_t Series::Dimension::*>, 4>
    kSeriesColumns{{{&Data::x, &Series::Dimension::x},
                    {&Data::y, &Series::Dimension::y},
                    {&Data::w, &Series::Dimension::w},
                    {&Data::mask, &Series::Dimension::mask}}};

/// The column that lies `steps` times `stride` bytes further on.
inline Column moved(Column column, std::ptrdiff_t stride, std::size_t steps) {
  if (column.data == nullptr) return column;
  column.data = static_cast<const char*>(column.data) + stride * static_cast<std::ptrdiff_t>(steps);
  return column;
}

/// The series first + s * step, for s below count.
struct Block {
  std::size_t first = 0;
  std::size_t step = 1;
  std::size_t count = 0;

  std::size_t operator[](std::size_t s) const { return first + s * step; }
};

class SeriesReader {
 public:
  /// Blocks are cut to this many groups, or to a multiple of it on a grid, which fills vectors and
  /// cache lines.
  static constexpr std::size_t kBlockGrain = 16;

  /// Checks the lengths, and copies the rows of groups if they are not in order.
  explicit SeriesReader(const Series& series);

  std::size_t size() const { return size_; }
  /// In all series together.
  std::size_t points() const { return is_grid() ? size_ * data_.x.size : data_.x.size; }
  /// The first series of a grid, or the rows of all groups. A column that is not in use is null.
  const Data& data() const { return data_; }
  Data at(std::size_t series) const;
  std::size_t length(std::size_t series) const {
    if (is_grid()) return data_.x.size;
    return series_.groups->starts[series + 1] - series_.groups->starts[series];
  }

  bool is_grid() const { return series_.groups == nullptr; }
  bool shares(std::ptrdiff_t Series::Dimension::* column) const;
  /// Whether x, the weights and the mask are those of every series.
  bool shares_design() const;

  /// Each series is in one block. On a grid, those of a block lie `along()` apart.
  std::size_t block_count() const;
  Block block(std::size_t index) const;
  const Series::Dimension& along() const { return along_; }

  /// The owner of the rows that `at` gives, or null if they are the caller's.
  const std::shared_ptr<double[]>& copy() const { return copy_; }

  /// Throws the error again, saying where in the caller's data it lies.
  [[noreturn]] void refuse_in(std::size_t series, const std::invalid_argument& error) const;

 private:
  void choose_direction();
  void put_in_order();

  const Series& series_;
  Data data_;
  std::shared_ptr<double[]> copy_;  // (rows, columns in use)
  std::size_t size_ = 1;
  Series::Dimension along_;
  std::size_t step_ = 1;
  std::size_t width_;  // of a block
};

}  // namespace fastcurve::core
