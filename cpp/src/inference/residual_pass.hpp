// One pass that sums a curve's residuals by cell, on its own or alongside another pass.
#pragma once

#include <array>
#include <optional>

#include "fastcurve/core/cell_index.hpp"
#include "inference/noise_kernels.hpp"
#include "inference/residual_cells.hpp"

namespace fastcurve::core {

/// Cells of equal width.
struct EvenCells {
  double start;
  double width;
  std::size_t count;

  /// They overhang by odd shares, so that no x on a regular grid lies on an edge, where its
  /// rounding would decide.
  static EvenCells over(Interval domain, std::size_t count);
};

/// It refers to the curve, the rows and the index. Values are checked only where some may be left
/// out; other bad ones show in the sums.
class ResidualPass {
 public:
  ResidualPass(const Curve& curve, const Rows& rows, const EvenCells& cells);
  /// `centre` lies among most of the rows.
  ResidualPass(const Curve& curve, const Rows& rows, const CellIndex& index, double centre);
  ResidualPass(const ResidualPass&) = delete;
  ResidualPass& operator=(const ResidualPass&) = delete;

  ResidualCells run() const;

  /// Lets a tile of sorted rows take a line for the curve, where that errs by less than this.
  void allow_lines(double error) { line_error_ = error; }

  /// The sums of some rows, over the cells that they reach.
  struct Part {
    struct alignas(32) Line {
      std::array<double, simd::kPlainRecord> sums;
    };
    std::size_t first = 0;
    std::vector<Line> lines;
    Points space;
    bool held = true;  // whether all its rows lay in those cells
  };
  /// For rows with x in this range.
  Part part_for(Interval x) const;
  void add(Part& part, const simd::Tile& raw, std::size_t first_row) const;
  ResidualCells total(const std::vector<Part>& parts) const;

 private:
  void straighten(const simd::Tile& tile, simd::ScatterTask& task) const;

  const Curve& curve_;
  const Rows& rows_;
  const CellIndex* index_ = nullptr;
  std::size_t lines_per_cell_;
  ResidualCells empty_;

  simd::ScatterTask task_{};
  double line_error_ = 0.0;
};

/// About this many cells, which depend neither on the order of the rows nor on their units.
ResidualCells cells_of_rows(const Curve& curve, const Rows& rows, std::size_t count);

}  // namespace fastcurve::core
