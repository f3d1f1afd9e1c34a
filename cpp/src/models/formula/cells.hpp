// A few dozen means that stand for all the rows during the search.
#pragma once

#include <vector>

#include "rows/rows.hpp"

namespace fastcurve::formula {

struct Cells {
  core::Points means;  // ascending in x; w is the sum of the weights
  /// Of a point of weight 1, from the differences of neighbours. Signal can only add to it.
  double noise = 0.0;
};

/// From rows sorted by x, with weights near 1: about `even` cells of equal counts, and up to
/// `extra` more where y varies by more than its noise. Rows of one x stay together.
Cells gather_cells(const core::Points& rows, std::size_t even, std::size_t extra);

/// The value with this share of at least one below it.
double value_at_share(std::vector<double> values, double share);

struct Spectrum {
  std::vector<double> cycles;  // over the range of x, of the highest peaks, the highest first
  double fastest = 0.0;  // of the peaks that stand out from the noise, and are no mere leakage
};

/// The periodogram of y at ascending x, less its straight line, up to the frequency that x
/// resolves.
Spectrum find_cycles(const std::vector<double>& x, const std::vector<double>& y,
                     const std::vector<double>& w);

}  // namespace fastcurve::formula
