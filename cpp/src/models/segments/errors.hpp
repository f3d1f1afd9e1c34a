// Standard errors and bands of segments, in the caller's units.
#pragma once

#include "fastcurve/core/segments.hpp"
#include "models/segments/profile.hpp"
#include "models/segments/units.hpp"

namespace fastcurve::core::segments {

struct Estimates {
  SegmentsForm form;
  bool searched;
  Units units;
  /// The vertices, in the caller's units.
  std::vector<double> knots;
  std::vector<double> values;
  /// For each segment, a line whose variances are those of the fitted one. A level's spread is
  /// infinite.
  std::vector<Line> lines;
  double noise = 0.0;  // Statistics::noise()
};

/// To first order, a searched knot lets its two segments part, so each then has only its own
/// points.
std::vector<Line> error_lines(const Table& table, const Knots& knots, bool searched);

std::vector<double> breakpoint_errors(const Estimates& estimates, const Profile& profile);

Uncertainty uncertainty_of(const Estimates& estimates, const Profile& profile);

}  // namespace fastcurve::core::segments
