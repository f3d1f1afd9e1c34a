// Regression and smoothing splines on Eigen vectors.
#pragma once

#include "fastcurve/core/spline.hpp"
#include "fastcurve/fit.hpp"

namespace fastcurve {

using core::Curvature;
using core::Direction;
using core::SplineOptions;

class SplineFit : public Fit<core::SplineFit> {
 public:
  using Fit<core::SplineFit>::Fit;

  /// Ascending, with the ends of the data.
  Eigen::VectorXd knots() const { return to_eigen(core::SplineFit::knots()); }
  /// Of the B-splines on `knots` with each end repeated `degree` more times.
  Eigen::VectorXd coef() const { return to_eigen(core::SplineFit::coef()); }

  /// The parts of a fit with a season, each with calculus and bands.
  Fit<core::Fit> trend() const { return Fit<core::Fit>(core::trend_of(*this)); }
  Fit<core::Fit> season() const { return Fit<core::Fit>(core::season_of(*this)); }
};

/// The default options choose the knots and the smoothing of a cubic spline.
inline SplineFit fit_spline(const Values& x, const Values& y, const SplineOptions& options = {},
                            const Noise& noise = {}) {
  return SplineFit(core::fit_spline(to_data(x, y, noise), options));
}

}  // namespace fastcurve
