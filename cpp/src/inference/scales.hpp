// The variance of the data at scales of 1, 2, 4, ... points, and the noise that explains the
// finest.
#pragma once

#include <vector>

#include "inference/fine_noise.hpp"

namespace fastcurve::core {

/// In units in which independent noise shows its own variance at every scale.
struct ScaleVariance {
  double variance;
  double freedom;
  double untrimmed;
};

struct Explanation {
  Memory memory;
  double variance = 0.0;      // of one point
  int scales = 1;             // how many it accounts for; the others hold signal
  bool contradicted = false;  // by a coarser scale that lies clearly below it
  double evidence = 0.0;      // for the memory, in units of chi-squared
};

/// Signal can only add to a scale, so the noise must match the finest and stay below the rest. No
/// memory is longer than `longest`. There is at least one scale, and none has a variance of 0.
Explanation explain_scales(const std::vector<ScaleVariance>& scales, double longest,
                           NoiseMode mode);

}  // namespace fastcurve::core
