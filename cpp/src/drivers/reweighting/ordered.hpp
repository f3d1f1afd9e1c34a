// The working copy of a robust fit: rows in an order that does not depend on the caller's.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "drivers/reweighting/robust.hpp"
#include "ranks/ranked_rows.hpp"

namespace fastcurve::core {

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

  RankedRows ranked_;
  Weighting weighting_;
  double* root_w_;
  std::unique_ptr<double[]> work_;
};

}  // namespace fastcurve::core
