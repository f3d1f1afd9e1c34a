// The cell sums as triangular factors, in which a solver loses no digits to squaring.
#pragma once

#include "linalg/band.hpp"
#include "summary/cell_sums.hpp"

namespace fastcurve::core {

/// The least-squares problem of a separate polynomial in each cell. Unknown c (degree + 1) + k is
/// the coefficient of t^k in cell c, with t = (x - edges[c]) scale(c).
struct CellFactors {
  CellFactors() = default;
  /// Of no rows.
  CellFactors(std::size_t cells, int degree);

  /// Takes in other rows, over the same cells and in the same units.
  void merge(const CellFactors& other);
  /// Takes in other rows over other cells, each of which must lie within one of `cells`.
  void merge_finer(const Cells& cells, const CellFactors& other, const Cells& other_cells);
  void change_units(const CellUnits& from, const CellUnits& to);

  Band band;
  std::vector<double> leftovers;        // (cells): the parts of the band's
  std::vector<double> counts;           // (cells)
  std::vector<double> squared_weights;  // (cells): zero if the data has no weights
};

CellFactors factor_cells(const Rows& rows, const Cells& cells, int degree, const CellUnits& units);

}  // namespace fastcurve::core
