// The low moments of the data between given edges: all that a piecewise polynomial fit needs of it.
//
//   const Survey found = survey(rows);  // refuse_no_rows unless found.n > 0
//   const Cells cells({found.x.lower, ..., found.x.upper});
//   const CellSums sums = sum_cells(rows, cells, degree, found.units());
#pragma once

#include <cstdint>
#include <vector>

#include "fastcurve/core/cell_index.hpp"
#include "rows/survey.hpp"
#include "simd/cell_kernels.hpp"

namespace fastcurve::core {

/// Cell c is [edges[c], edges[c + 1]), and the end cells also take every x beyond them. Its local
/// variable u = (x - origin(c)) scale(c) is within [-1, 1] between its edges.
class Cells {
 public:
  /// At least two edges, finite and ascending.
  explicit Cells(std::vector<double> edges);

  std::size_t size() const { return axes_.size(); }
  const std::vector<double>& edges() const { return edges_; }
  const CellIndex& index() const { return index_; }

  /// The middle of the cell, rounded.
  double origin(std::size_t cell) const { return axes_[cell].origin; }
  /// A power of two.
  double scale(std::size_t cell) const { return axes_[cell].scale; }
  const simd::CellAxis* axes() const { return axes_.data(); }

 private:
  std::vector<double> edges_;
  std::vector<simd::CellAxis> axes_;
  CellIndex index_;
};

/// Sums for each cell, in CellUnits, over the rows that count.
struct CellSums {
  int degree = 0;
  std::vector<double> values;  // (cells, stride): moments, products, squares, count, sum w^2

  CellSums() = default;
  /// Of no rows.
  CellSums(std::size_t cells, int degree_of_pieces);

  std::size_t stride() const { return 3 * static_cast<std::size_t>(degree) + 5; }
  std::size_t cells() const { return values.size() / stride(); }

  /// sum w u^k, for k <= 2 degree.
  const double* moments(std::size_t cell) const { return values.data() + cell * stride(); }
  /// sum w r u^k, for k <= degree.
  const double* products(std::size_t cell) const { return moments(cell + 1) - degree - 4; }
  /// sum w r^2.
  double squares(std::size_t cell) const { return moments(cell + 1)[-3]; }
  double count(std::size_t cell) const { return moments(cell + 1)[-2]; }
  /// Zero if the data has no weights.
  double squared_weights(std::size_t cell) const { return moments(cell + 1)[-1]; }

  /// Merges the sums of other rows over the same cells, with the same units and pilot.
  void add(const CellSums& other);
};

/// One pass in any order of x, for a degree of 1 to 5, with r = (y - level) y_scale - pilot(x): the
/// pilot takes the caller's x, and its values are in the scaled units. A pilot near the fit keeps
/// the residual sum of squares from cancelling. Throws for the first bad value.
CellSums sum_cells(const Rows& rows, const Cells& cells, int degree, const CellUnits& units,
                   const Curve* pilot = nullptr);

}  // namespace fastcurve::core
