// Rows in order of x, as far as anyone has asked.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "ranks/sort_rows.hpp"
#include "rows/rows.hpp"

namespace fastcurve::core {

/// The rows that count, dealt into buckets by x. Only when a rank is wanted is its bucket split
/// into small ones, and its small one sorted. Throws for a bad value.
class RankedRows {
 public:
  /// Reads sorted input in place, and keeps no weights.
  explicit RankedRows(const Data& data);

  /// A copy, weights included, in order of x, then y, then w: the same for any order of the input.
  static RankedRows sorted_copy(const Rows& rows);

  std::size_t size() const { return size_; }
  const double* x() const { return x_; }
  const double* y() const { return y_; }
  /// Of a copy: 0 is x, 1 is y, and 2 is the tiles' weights, or null if the data has none.
  double* column(int index) { return index < columns_ ? storage_.get() + index * size_ : nullptr; }

  /// Puts the rows of these ascending ranks in their sorted places, with all smaller x before them.
  void settle(const std::vector<std::size_t>& ranks);

  /// The first rank of each of this many <= size() blocks, and the end of the last. The first
  /// size() % blocks are one row longer, and then each run of equal x goes whole to the block in
  /// which it starts. An emptied block vanishes.
  std::vector<std::size_t> cut(std::size_t blocks);

 private:
  RankedRows() = default;
  bool copy_if_even(const Rows& rows);
  void deal(const Rows& rows);
  RowSpan span(std::size_t begin, std::size_t end);
  std::size_t bucket_of(std::size_t rank) const;
  std::pair<std::size_t, std::size_t> small_bucket_of(std::size_t rank, std::size_t bucket) const;
  std::size_t end_of_run(std::size_t rank) const;

  std::size_t size_ = 0;
  int columns_ = 2;
  bool sorted_ = false;
  const double* x_ = nullptr;
  const double* y_ = nullptr;
  std::unique_ptr<double[]> storage_;  // (columns, size), unless read in place
  std::vector<std::size_t> starts_;    // of the buckets, and the end of the last
  std::vector<std::vector<std::size_t>>
      small_starts_;  // within each bucket; empty until it is split
};

}  // namespace fastcurve::core
