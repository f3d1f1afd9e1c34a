// The noise as the automatic choices see it: cell by cell, and in the cells' units.
#pragma once

#include <algorithm>
#include <vector>

#include "inference/fine_noise.hpp"
#include "models/spline/source.hpp"

namespace fastcurve::core {

/// Noise seldom strays so many standard deviations.
inline constexpr double kClearDeviations = 3.0;

/// From the rows if they are at hand, or else from the cells' means.
FineNoise noise_of(const SplineSource& source, const CellData& data, NoiseMode mode);

struct Scatter {
  /// Keeps a reference to the reading.
  Scatter(const FineNoise& reading, const CellData& data, const CellUnits& units);

  /// Fixes the variance that a degree of freedom meets in each cell, if it spans so many rows.
  void see_at(const CellData& data, const std::vector<double>& rows);

  /// The variance that best explains a sum of squares.
  double fitted(double squares, double freedom) const {
    return std::clamp(squares / freedom, least, most);
  }

  const FineNoise& fine;
  double variance;   // of a row of weight 1: what detail must stand out from
  double untrimmed;  // the same with the tails
  /// Between these, the criterion estimates the variance from each candidate's residuals.
  double least;
  double most = HUGE_VAL;
  double n;                   // the rows that say something of it
  std::vector<double> level;  // (cells): each one's variance over the usual
};

/// A cell that is not empty.
struct CellMean {
  std::size_t cell;
  double x;
  double y;  // less the line of the CellData
  double weight;
};

std::vector<CellMean> cell_means(const CellData& data);

}  // namespace fastcurve::core
