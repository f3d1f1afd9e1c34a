// Cells of residuals on a common footing, and the tests that they are put to.
#pragma once

#include <vector>

#include "inference/residual_cells.hpp"

namespace fastcurve::core {

/// A cell whose residuals have been divided by the deviation that one of them is thought to have.
struct CellReading {
  double x;
  double count;
  double effective;  // the count of equal weights that would give as good a mean
  double mean;
  double square;  // the mean square
  double size;    // the mean absolute value
  double weight;
  double deviation;

  void divide(double factor);
};

/// Whether the residuals are clearly no smaller where the weights are larger.
bool weights_mislead(const std::vector<ResidualCell>& cells);

std::vector<CellReading> readings_of(const std::vector<ResidualCell>& cells, bool ignore_weights);

/// Whether the means follow each other, or scatter more than the points within them explain.
bool shows_correlation(const std::vector<CellReading>& readings, double edf);

/// By how much correlation multiplies the variance of a mean square.
double overlap_of_squares(const std::vector<CellReading>& readings);

bool shows_level(const std::vector<CellReading>& readings, double overlap);

/// That of neighbouring points, above 0. Within a cell it is taken to fade geometrically.
double neighbour_correlation(const std::vector<CellReading>& readings);

}  // namespace fastcurve::core
