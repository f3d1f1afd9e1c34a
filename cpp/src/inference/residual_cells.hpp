// The residuals of a fit, summed in cells along x: all that its noise is judged from.
#pragma once

#include <vector>

#include "fastcurve/core/curve.hpp"

#include "rows/rows.hpp"

namespace fastcurve::core {

struct ResidualCell {
  double x = 0.0;  // the weighted mean
  double count = 0.0;
  double weight = 0.0;          // sum w
  double sum = 0.0;             // sum w r
  double squares = 0.0;         // sum w r^2
  double sizes = 0.0;           // sum sqrt(w) |r|
  double weight_squares = 0.0;  // sum w^2
  double roots = 0.0;           // sum sqrt(w)
  double weighted_sizes = 0.0;  // sum w |r|

  /// From the first five alone, as if the weights were equal and the residuals normal.
  static ResidualCell of_moments(double x, double count, double weight, double sum, double squares);
  /// Takes in a cell at the same x or beyond.
  void add(const ResidualCell& other);
};

struct ResidualCells {
  std::vector<ResidualCell> cells;  // ascending in x, and none empty
  /// True weights and residuals are those in the sums times 2 to these powers.
  int w_exponent = 0;
  int r_exponent = 0;
  /// About the largest |y|, in the unit of r. Residuals near its last digit say nothing.
  double y_size = 0.0;

  /// No cells yet, in units that bring the y and the weights of these points near 1.
  static ResidualCells in_units_of(const Points& points, int weight_exponent);
  /// Whether one cell holds so many of the rows that the others cannot show the noise.
  bool is_crowded() const;
  /// Makes them the residuals from another curve. Within a cell, the two are taken to be parallel.
  void rebase(const Curve& from, const Curve& to);
};

/// A cell for each distinct x. The weights are true ones over 2^weight_exponent.
ResidualCells cells_of_points(const Curve& curve, Points points, int weight_exponent);

}  // namespace fastcurve::core
