#include "models/segments/series.hpp"

#include <algorithm>

namespace fastcurve::core::segments {

SortedSeries::SortedSeries(const Rows& rows, const Units& units)
    : rows_(RankedRows::sorted_copy(rows)), size_(rows_.size()) {
  double* y = rows_.column(1);
  std::transform(y, y + size_, y, [units](double value) { return units.y_to_table(value); });
  if (const double* w = rows_.column(2); w != nullptr) {
    weights_.resize(size_);
    std::transform(w, w + size_, weights_.begin(), [scale = units.weight_scale(rows)](double each) {
      return std::max(each * scale, kLightestWeight);
    });
  }
  if (std::adjacent_find(x(), x() + size_) != x() + size_) merge_ties();
}

void SortedSeries::merge_ties() {
  double* x = rows_.column(0);
  double* y = rows_.column(1);
  weights_.resize(size_, 1.0);
  const Series rows = points();
  size_ = 0;
  for (std::size_t begin = 0, end = 0; begin < rows.size; begin = end, ++size_) {
    while (end < rows.size && x[end] == x[begin]) ++end;
    const Run tie = rows.range(begin, end);
    x[size_] = x[begin];
    y[size_] = tie.mean;
    weights_[size_] = tie.weight;
    is_tie_.push_back(end - begin > 1);
    least_rss_ += tie.rss;
  }
}

}  // namespace fastcurve::core::segments
