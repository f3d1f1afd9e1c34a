// Sums the residuals of sorted rows during the pass that fits them, which saves reading them twice.
#pragma once

#include <memory>
#include <optional>

#include "fastcurve/core/polynomial.hpp"
#include "inference/residual_pass.hpp"

namespace fastcurve::core {

/// The residuals are first taken from the fit to a sample, which is within a few hundredths of the
/// noise of the final one.
class ResidualTap {
 public:
  /// Does nothing unless the rows are many, and the sample is in order of x.
  void open(const Rows& rows, const Points& sample, int degree);

  /// For each chunk of a pass, on any thread: `begin`, and then `add` for each tile.
  bool is_open() const { return pass_.has_value(); }
  std::size_t begin(const Rows& rows, std::size_t first_row, std::size_t end_row);
  void add(std::size_t chunk, const simd::Tile& tile, std::size_t first_row) {
    pass_->add(parts_[chunk], tile, first_row);  // NOLINT(bugprone-unchecked-optional-access)
  }

  /// After the pass, while the rows still exist. It is `sound` if it confirmed the sample.
  void close(bool sound);

  /// What cells_of_rows would give; nothing if the rows proved to be out of order.
  std::optional<ResidualCells> residuals_from(const Curve& curve);

 private:
  std::shared_ptr<const Polynomial> rough_;
  std::optional<ResidualPass> pass_;
  std::vector<ResidualPass::Part> parts_;

  std::optional<ResidualCells> found_;
};

}  // namespace fastcurve::core
