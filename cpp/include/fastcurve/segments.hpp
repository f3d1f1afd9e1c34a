// Continuous piecewise-linear least squares on Eigen vectors.
#pragma once

#include "fastcurve/core/piecewise.hpp"
#include "fastcurve/core/segments.hpp"
#include "fastcurve/fit.hpp"

namespace fastcurve {

using core::SegmentsOptions;

class SegmentsFit : public Fit<core::SegmentsFit> {
 public:
  using Fit<core::SegmentsFit>::Fit;

  Eigen::Index segments() const { return Eigen::Index(core::SegmentsFit::knots().size()) - 1; }

  /// The vertices, ends included.
  Eigen::VectorXd knots() const { return to_eigen(core::SegmentsFit::knots()); }
  Eigen::VectorXd values() const { return to_eigen(core::SegmentsFit::values()); }

  Eigen::VectorXd slopes() const {
    return to_eigen(core::slopes_of(core::SegmentsFit::knots(), core::SegmentsFit::values()));
  }
  /// The value at x = 0 of each segment's line.
  Eigen::VectorXd intercepts() const {
    return to_eigen(core::intercepts_of(core::SegmentsFit::knots(), core::SegmentsFit::values()));
  }
  Eigen::VectorXd slope_errors() const { return errors().head(segments()); }

  /// The errors are 0 for given breakpoints. They understate the doubt about a weak bend, so take
  /// intervals from `breakpoint_intervals`.
  Eigen::VectorXd breakpoints() const { return knots().segment(1, segments() - 1); }
  Eigen::VectorXd breakpoint_errors() const { return errors().tail(segments() - 1); }

 private:
  Eigen::VectorXd errors() const { return to_eigen(uncertainty().standard_errors); }
};

/// The default options choose the number of segments and search for the breakpoints.
inline SegmentsFit fit_segments(const Values& x, const Values& y,
                                const SegmentsOptions& options = {}, const Noise& noise = {}) {
  return SegmentsFit(core::fit_segments(to_data(x, y, noise), options));
}

}  // namespace fastcurve
