// The penalised least-squares problem in the B-splines' coefficients. Its size depends on the knots
// alone, and x, y and the weights are all scaled to about 1.
#pragma once

#include <vector>

#include "models/spline/basis.hpp"
#include "summary/cell_factors.hpp"

namespace fastcurve::core {

/// The derivative that the penalty squares, and so the degrees of freedom that it leaves alone.
inline int penalty_order(int degree) { return degree == 1 ? 1 : 2; }

/// The data by cells, less the line (the level, at degree 1) that fits it best. The penalty ignores
/// that line, and with it taken off, rounding in the penalty cannot bend it.
struct CellData {
  CellData(Cells all_cells, CellFactors cell_factors, const Survey& survey);

  bool is_empty(std::size_t cell) const { return factors.weight(cell * factors.width()) == 0.0; }

  Cells cells;
  Band factors;         // as from factor_cells
  double offset = 0.0;  // the line at the first edge
  double slope = 0.0;   // for each unit of scaled x
  double n = 0.0;
  double mean = 0.0;
  // Rows of equal noise but uneven weights give each degree of freedom this many times the usual
  // share of the residual sum of squares. 1 if the weights are even within each cell.
  double unevenness = 0.0;
  double weight = 0.0;    // of all rows
  double total = 0.0;     // the sum of squares about the mean
  double rounding = 0.0;  // the residual sum of squares that rounding alone may leave
};

struct SplineSolution {
  double lambda = 0.0;
  Band combined;
  std::vector<double> coef;       // padded, as by Band::solve
  std::vector<double> leverages;  // (cells): what each adds to edf
  double edf = 0.0;
  double rss = 0.0;
};

class SplineProblem {
 public:
  /// The knots must be among the edges of the cells, and include the first and last.
  SplineProblem(const CellData& data, std::vector<double> knots, bool penalised);

  const SplineBasis& basis() const { return basis_; }
  /// The residual sum of squares, as a function of the coefficients.
  const Band& data() const { return data_; }
  /// Equation j starts at coefficient j.
  const std::vector<Equation>& penalty() const { return penalty_; }

  /// The data plus lambda times the penalty. Its leftover does not include the data's.
  Band combined(double lambda) const;

  SplineSolution solve(double lambda) const;

 private:
  SplineBasis basis_;
  Band data_;
  std::vector<Equation> penalty_;
};

}  // namespace fastcurve::core
