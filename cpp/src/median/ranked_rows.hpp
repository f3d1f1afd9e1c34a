// Rows in order of x, as far as anyone has asked.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "input/rows.hpp"

namespace fastcurve::core {

/// Sorted input is read in place. Other input is dealt into buckets by x, and only when a
/// rank is wanted is its bucket split into small ones, and its small one sorted.
class RankedRows {
 public:
  /// Throws for a bad value. Weights matter only in that a zero leaves its row out.
  explicit RankedRows(const Data& data);

  std::size_t size() const { return size_; }
  const double* x() const { return x_; }
  const double* y() const { return y_; }

  /// Puts the rows of these ascending ranks in their sorted places, with all smaller x before them.
  void settle(const std::vector<std::size_t>& ranks);

  /// The rank after the last row whose x is that of the settled `rank`.
  std::size_t end_of_run(std::size_t rank) const;

 private:
  void deal(const Rows& rows);
  std::size_t bucket_of(std::size_t rank) const;
  std::pair<std::size_t, std::size_t> small_bucket_of(std::size_t rank, std::size_t bucket) const;

  std::size_t size_ = 0;
  const double* x_ = nullptr;
  const double* y_ = nullptr;
  std::unique_ptr<double[]> storage_;                   // (2, size), unless read in place
  std::vector<std::size_t> starts_;                     // of the buckets, and the end of the last
  std::vector<std::vector<std::size_t>> small_starts_;  // for each bucket; empty until it is split
};

}  // namespace fastcurve::core
