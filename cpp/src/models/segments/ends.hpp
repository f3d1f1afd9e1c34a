// The ends of a breakpoint's intervals on a ladder of levels, from which any interval can be read.
#pragma once

#include <array>
#include <cstddef>
#include <functional>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core::segments {

/// `ends` below has this many for the lower side, and then as many for the upper.
inline constexpr int kProfileLevels = 48;
/// It has no limit, and so holds the end of the data.
inline constexpr int kLastLevel = kProfileLevels - 1;
/// The standard errors of a 95% band.
inline constexpr double kBandErrors = 1.96;

/// The standard errors that each of the other levels stands for.
const std::array<double, kLastLevel>& level_errors();

/// Where a jump may go: before any of the points [first, last], of which it is now before `point`.
struct JumpRange {
  std::size_t first;
  std::size_t point;
  std::size_t last;
  Interval domain;
};

/// Fills in the ends for a jump. rise(p) is the rise in RSS, in noise variances, if it goes before
/// point p. It is asked for the points on one side and then the other, from the inside out.
void find_jump_ends(const JumpRange& range, const std::function<double(std::size_t)>& x,
                    const std::function<double(std::size_t)>& rise, double* ends);

/// Makes them the ends under noise that is `ratio` times as large.
void stretch_ends(double* ends, double ratio);

/// The ends at so many standard errors.
Interval read_ends(const double* ends, double errors);
/// The same with an allowance for a weak break, which has these neighbours.
Interval read_interval(const double* ends, Interval neighbours, double errors);

}  // namespace fastcurve::core::segments
