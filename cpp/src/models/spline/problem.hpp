// The penalised least-squares problem in the B-splines' coefficients. Its size depends on the knots
// alone, and x, y and the weights are all scaled to about 1.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "models/spline/basis.hpp"
#include "summary/cell_factors.hpp"

namespace fastcurve::core {

/// The data by cells, less the line (the level, at degree 1) that fits it best. The penalty ignores
/// that line, and with it taken off, rounding in the penalty cannot bend it.
struct CellData {
  CellData(Cells all_cells, CellFactors cell_factors, const Survey& survey);

  bool is_empty(std::size_t cell) const { return factors.weight(cell * factors.width()) == 0.0; }
  /// Whether the rows of a cell that is not empty all lie at one x.
  bool is_point(std::size_t cell) const {
    return factors.weight(cell * factors.width() + 1) == 0.0;
  }
  /// That x, or else the cell's first edge.
  double place(std::size_t cell) const {
    const double t = is_point(cell) ? factors.row(cell * factors.width())[1] : 0.0;
    return std::min(cells.edges()[cell] + t / cells.scale(cell), cells.edges()[cell + 1]);
  }
  /// The distinct x in a cell, up to degree + 1.
  int rank(std::size_t cell) const {
    int count = 0;
    while (count < factors.width() && factors.weight(cell * factors.width() + count) > 0.0) ++count;
    return count;
  }

  /// Calls body(cell, the piece of the spline that holds its rows), unless the cell is empty.
  template <class Body>
  void for_each_cell(const SplineBasis& basis, const Body& body) const {
    for (std::size_t c = 0, piece = 0; c < cells.size(); ++c) {
      if (is_empty(c)) continue;
      const double x = place(c);
      while (piece + 1 < basis.cells() && x >= basis.knots[piece + 1]) ++piece;
      body(c, piece);
    }
  }

  Cells cells;
  Band factors;  // these four as from factor_cells
  std::vector<double> leftovers;
  std::vector<double> counts;
  std::vector<double> squared_weights;
  double offset = 0.0;  // the line at the first edge
  double slope = 0.0;   // for each unit of scaled x
  double n = 0.0;
  double mean = 0.0;
  double weight = 0.0;    // of all rows
  double total = 0.0;     // the sum of squares about the mean
  double rounding = 0.0;  // the residual sum of squares that rounding alone may leave
};

/// Looks for an interrupt, unless a whole search on a band of this size takes only milliseconds.
inline void poll_for(const Band& band) {
  if (band.size() > 256) poll_interrupt();
}

struct SplineSolution {
  double lambda = 0.0;
  Band combined;
  std::vector<double> coef;  // padded, as by Band::solve
  double edf = 0.0;
  double rss = 0.0;
};

class SplineProblem {
 public:
  /// The knots include the first and last edge, and none parts the rows of a cell. The penalty, if
  /// any, is the plain one.
  SplineProblem(const CellData& data, std::vector<double> knots, bool penalised);

  const SplineBasis& basis() const { return basis_; }
  /// The residual sum of squares, as a function of the coefficients.
  const Band& data() const { return data_; }
  /// Equation j starts at coefficient j.
  const std::vector<Equation>& penalty() const { return penalty_; }
  void set_penalty(std::vector<Equation> penalty) { penalty_ = std::move(penalty); }

  /// The data plus lambda times the penalty. Its leftover does not include the data's.
  Band combined(double lambda) const;

  SplineSolution solve(double lambda) const;
  double edf(const Band& combined) const;

 private:
  SplineBasis basis_;
  Band data_;
  std::vector<Equation> penalty_;
};

}  // namespace fastcurve::core
