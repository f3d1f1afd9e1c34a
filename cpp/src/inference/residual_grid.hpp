// Cells of residuals that merge, for rows that come in pieces and over a range not known
// beforehand.
#pragma once

#include "inference/residual_cells.hpp"

namespace fastcurve::core {

/// The cells lie between the multiples of `width`: the least power of two that leaves few enough
/// with a row, or 0 for a cell at each x. So they hardly depend on how the rows were cut up.
struct ResidualGrid {
  ResidualCells residuals;
  double width = 0.0;

  static ResidualGrid of_rows(const Curve& curve, const Rows& rows);

  /// The residuals of a and b from their own curves, as those of all their rows from `curve`.
  static ResidualGrid merged(ResidualGrid a, const Curve& of_a, ResidualGrid b, const Curve& of_b,
                             const Curve& curve);

  /// As plain numbers, for storage.
  std::vector<double> state() const;
  /// Throws unless the state could be that of this many rows.
  static ResidualGrid from_state(const std::vector<double>& state, std::int64_t n);
};

}  // namespace fastcurve::core
