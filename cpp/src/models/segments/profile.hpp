// The profile likelihood of a breakpoint, as a small table from which any interval can be read.
#pragma once

#include "models/segments/table.hpp"

namespace fastcurve::core::segments {

inline constexpr int kProfileLevels = 48;

struct Profile {
  /// For each knot, the outermost x below and then above it at which the RSS has risen by each
  /// level's number of variances: (k - 1, 2, kProfileLevels).
  std::vector<double> ends;
  /// At these x, ascending and with every knot among them: the variance, for unit noise, that a 95%
  /// band needs to hold the curves of the chains that fit nearly as well.
  std::vector<double> x;
  std::vector<double> variances;
};

/// `variance` is that of a point of weight 1.
Profile profile_of(const Table& table, const Knots& knots, std::int64_t min_points,
                   double variance);

/// The interval of so many standard errors, from the ends for a knot with these neighbours.
Interval read_interval(const double* ends, Interval neighbours, double errors);

}  // namespace fastcurve::core::segments
