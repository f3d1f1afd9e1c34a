// All the rows in order of x, with equal x merged.
#pragma once

#include "models/segments/partition.hpp"
#include "models/segments/units.hpp"
#include "ranks/ranked_rows.hpp"

namespace fastcurve::core::segments {

class SortedSeries {
 public:
  SortedSeries(const Rows& rows, const Units& units);

  /// In the caller's units.
  const double* x() const { return rows_.x(); }
  /// In the table's units.
  Series points() const { return {rows_.y(), weights_.empty() ? nullptr : weights_.data(), size_}; }
  bool is_one_row(std::size_t point) const { return is_tie_.empty() || !is_tie_[point]; }
  /// The RSS among rows of equal x.
  double least_rss() const { return least_rss_; }

 private:
  void merge_ties();

  RankedRows rows_;
  std::size_t size_;
  std::vector<double> weights_;
  std::vector<bool> is_tie_;
  double least_rss_ = 0.0;
};

}  // namespace fastcurve::core::segments
