// The profile likelihood of a breakpoint, as a small table from which any interval can be read.
#pragma once

#include "models/segments/ends.hpp"
#include "models/segments/table.hpp"

namespace fastcurve::core::segments {

struct Profile {
  /// For each knot, the outermost x below and then above it at which the RSS has risen by each
  /// level's number of variances: (k - 1, 2, kProfileLevels).
  std::vector<double> ends;
  /// At these x, ascending and with every knot among them: the variance, for unit noise, that a 95%
  /// band needs to hold the curves of the chains that fit nearly as well.
  std::vector<double> x;
  std::vector<double> variances;
  /// The noise behind it has this many times the textbook's variance. Intervals follow the errors
  /// in any case, but only a ladder that starts near the truth reaches far enough.
  double inflation = 1.0;
};

/// `variance` is that of a point of weight 1.
Profile profile_of(const Table& table, const Knots& knots, std::int64_t min_points,
                   double variance);

}  // namespace fastcurve::core::segments
