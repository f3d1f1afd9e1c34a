// Correlated noise as independent noise plus Ornstein-Uhlenbeck processes, whose correlation is
// exp(-rate distance). Distance is in ranks or in x, whichever the residuals support.
#pragma once

#include <array>
#include <vector>

#include "inference/noise_kernels.hpp"
#include "inference/readings.hpp"

namespace fastcurve::core {

/// Processes along one axis.
struct Wander {
  std::vector<simd::TrackCell> track;  // for each reading
  std::array<double, simd::kRungs> rates{};
  std::array<double, simd::kRungs> amounts{};  // their variances
};

/// The covariance of the readings' means: white / effective, and that of the wanders.
struct Mixture {
  double white = 1.0;
  std::vector<Wander> wanders;
  double freedom = HUGE_VAL;  // of the variances that follow from it
};

/// A ladder of candidates, averaged by their restricted likelihood for a curve of `edf` degrees of
/// freedom. There are at least edf + 1 readings.
Mixture fit_mixture(const std::vector<CellReading>& readings, double edf);

}  // namespace fastcurve::core
