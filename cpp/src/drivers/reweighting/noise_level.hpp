// From the last solve of a reweighted fit to its result.
#pragma once

#include <utility>

#include "fastcurve/core/fit.hpp"

namespace fastcurve::core {

/// The same curve with these statistics and this residual_std, which its errors follow unless the
/// noise is known.
inline Fit with_noise_level(const Fit& fit, Statistics statistics, double level,
                            Reweighting reweighting) {
  const double own = fit.statistics().residual_std;
  const double factor = statistics.weighting != Weighting::sigma && own > 0.0 ? level / own : 1.0;
  statistics.residual_std = level;
  const auto uncertainty = [fit, factor] {
    Uncertainty scaled = fit.uncertainty();
    for (double& error : scaled.standard_errors) error *= factor;
    for (double& entry : scaled.covariance) entry *= factor * factor;
    return scaled;
  };
  return {fit.curve(), statistics, uncertainty, std::move(reweighting)};
}

}  // namespace fastcurve::core
