// The working copy of a robust fit: rows in an order that does not depend on the caller's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "drivers/reweighting/robust.hpp"
#include "ranks/ranked_rows.hpp"

namespace fastcurve::core {

/// Enough rows to find a scale from.
inline constexpr std::size_t kMostScaleRows = 4096;

/// Calls take(i) for each row of [begin, end), or for `most` of them: one from each of as many
/// equal runs, at places that no period in the data can follow.
template <class Take>
void for_sample(std::size_t begin, std::size_t end, std::size_t most, const Take& take) {
  const std::size_t count = std::min(end - begin, most);
  const double stride = static_cast<double>(end - begin) / static_cast<double>(count);
  for (std::size_t k = 0; k < count; ++k) {
    const double golden = static_cast<std::uint32_t>(k * 0x9E3779B9U) * 0x1p-32;
    take(begin + static_cast<std::size_t>((static_cast<double>(k) + golden) * stride));
  }
}

class OrderedRows {
 public:
  /// Throws for a bad value, or if no row counts.
  explicit OrderedRows(const Data& data);

  /// `count` <= size() rows at evenly spaced ranks.
  OrderedRows thinned(std::size_t count) const;

  std::size_t size() const { return ranked_.size(); }
  const double* x() const { return ranked_.x(); }
  const double* y() const { return ranked_.y(); }
  /// The square roots of the true weights; null if the data has none.
  const double* root_w(std::size_t from = 0) const {
    return root_w_ != nullptr ? root_w_ + from : nullptr;
  }
  Weighting weighting() const { return weighting_; }

  /// Blocks of about this many rows, as RankedRows::cut gives them.
  std::vector<std::size_t> cut(std::size_t rows_per_block);

  /// (size): the robustness weights that `refit` uses, and space for residuals.
  double* u() { return work_.get(); }
  double* z() { return work_.get() + size(); }
  /// Fills z() with the weighted residuals from this curve.
  void find_residuals(const Curve& curve);

  /// The fit with weights u(); nothing if too few rows have any. Overwrites z().
  std::optional<Fit> refit(const LeastSquares& least_squares);

 private:
  explicit OrderedRows(const Rows& rows);
  void mix_ties();

  RankedRows ranked_;
  Weighting weighting_;
  double* root_w_;
  std::unique_ptr<double[]> work_;
};

}  // namespace fastcurve::core
