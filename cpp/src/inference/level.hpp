// A level of noise that changes along x.
#pragma once

#include <memory>
#include <vector>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core {

/// A mean square of the noise near x, worth so many independent values.
struct LevelReading {
  double x;
  double square;
  double freedom;
};

struct NoiseLevel {
  /// The standard deviation, flat beyond `domain`. The readings' squares over its own average 1.
  std::shared_ptr<const Curve> curve;
  double edf = 0.0;
};

/// A smooth curve or a few steps, whichever the readings support. They ascend, and not all are 0.
NoiseLevel fit_level(const std::vector<LevelReading>& readings, Interval domain);

/// Straight lines through the points, flat beyond the ends. An x that comes twice makes a jump.
std::shared_ptr<const Curve> held_line(const std::vector<double>& x,
                                       const std::vector<double>& values);
/// Such a line times a factor.
std::shared_ptr<const Curve> scaled_line(const Curve& line, double factor);

}  // namespace fastcurve::core
