// Runs of neighbouring x, with the rows at each x summed: what the finest scales are read from.
#pragma once

#include <vector>

#include "rows/survey.hpp"

namespace fastcurve::core {

/// The rows at one x, in the units of the survey.
struct Place {
  double x;
  double y;  // the weighted mean
  double weight;
  double rows;
  /// The variance of y for noise of variance 1 / w, and for noise of variance 1.
  double spread[2];
};

struct Places {
  std::vector<Place> all;           // ascending
  std::vector<std::size_t> starts;  // of the runs, and the end of the last
  /// The sums of squares about each x's own mean, with and without weights; copies count once.
  double within[2] = {0.0, 0.0};
  double within_freedom = 0.0;
  double copies = 0.0;  // rows that only repeat another
  double step = 0.0;    // to which y seems rounded
};

/// All of few rows, or else runs spread evenly over the ranks of x. Needs found.n > 0.
Places gather_places(const Rows& rows, const Survey& found);

}  // namespace fastcurve::core
