// Straight segments or flat levels on Eigen vectors.
#pragma once

#include "fastcurve/core/piecewise.hpp"
#include "fastcurve/core/segments.hpp"
#include "fastcurve/fit.hpp"

namespace fastcurve {

using core::SegmentsOptions;

class SegmentsFit : public Fit<core::SegmentsFit> {
 public:
  using Fit<core::SegmentsFit>::Fit;

  Eigen::Index segments() const { return Eigen::Index(core::SegmentsFit::levels().size()); }

  /// The vertices: the ends, each bend, and both sides of each jump.
  Eigen::VectorXd knots() const { return to_eigen(core::SegmentsFit::knots()); }
  Eigen::VectorXd values() const { return to_eigen(core::SegmentsFit::values()); }

  Eigen::VectorXd slopes() const {
    return to_eigen(core::slopes_of(core::SegmentsFit::knots(), core::SegmentsFit::values()));
  }
  /// The value at x = 0 of each segment's line.
  Eigen::VectorXd intercepts() const {
    return to_eigen(core::intercepts_of(core::SegmentsFit::knots(), core::SegmentsFit::values()));
  }
  /// The curve in the middle of each segment.
  Eigen::VectorXd levels() const { return to_eigen(core::SegmentsFit::levels()); }
  /// Zero for flat levels.
  Eigen::VectorXd slope_errors() const {
    if (form() == core::SegmentsForm::flat) return Eigen::VectorXd::Zero(segments());
    return errors().head(segments());
  }

  /// The errors are 0 for given breakpoints. They understate the doubt about a weak bend, so take
  /// intervals from `breakpoint_intervals`.
  Eigen::VectorXd breakpoints() const { return to_eigen(core::SegmentsFit::breakpoints()); }
  Eigen::VectorXd breakpoint_errors() const { return errors().segment(segments(), segments() - 1); }

  /// At each breakpoint. Both are 0 at a bend.
  Eigen::VectorXd jumps() const { return to_eigen(core::SegmentsFit::jumps()); }
  Eigen::VectorXd jump_errors() const {
    if (form() == core::SegmentsForm::joined) return jumps();
    return errors().tail(segments() - 1);
  }

 private:
  Eigen::VectorXd errors() const { return to_eigen(uncertainty().standard_errors); }
};

/// The default options choose the number of segments and search for the breakpoints.
inline SegmentsFit fit_segments(const Values& x, const Values& y,
                                const SegmentsOptions& options = {}, const Noise& noise = {}) {
  return SegmentsFit(core::fit_segments(to_data(x, y, noise), options));
}

}  // namespace fastcurve
