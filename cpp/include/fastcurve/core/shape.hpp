// What is known of a spline's shape beforehand.
#pragma once

#include <cmath>
#include <optional>

#include "fastcurve/core/fit.hpp"

namespace fastcurve::core {

enum class Direction { any = 0, increasing = 1, decreasing = -1 };
enum class Curvature { any = 0, convex = 1, concave = -1 };

struct ShapeOptions {
  /// These two hold at every x. With a `season` they are those of the trend.
  Direction direction = Direction::any;
  Curvature curvature = Curvature::any;
  /// The curve and its confidence band stay within these. Not with a `season`.
  Interval bounds{-HUGE_VAL, HUGE_VAL};

  /// The curve repeats after so much x. Not with a direction, a curvature or a `season`.
  std::optional<double> period;
  /// The curve is a trend plus a cycle of this period and of mean zero. Knots and smoothing, if
  /// given, are the trend's.
  std::optional<double> season;

  bool has_shape() const { return direction != Direction::any || curvature != Curvature::any; }
  bool has_bounds() const { return bounds.lower > -HUGE_VAL || bounds.upper < HUGE_VAL; }
};

/// Throws for options that no data would make valid.
void check_shape_options(const ShapeOptions& options);

/// The parts of a fit with a season, each with its own bands. Throws for any other fit.
Fit trend_of(const Fit& fit);
Fit season_of(const Fit& fit);

}  // namespace fastcurve::core
