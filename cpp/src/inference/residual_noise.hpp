// The noise that the residuals of a fit show, and the variances of estimates under it.
#pragma once

#include <functional>
#include <optional>

#include "fastcurve/core/noise.hpp"
#include "fastcurve/core/options.hpp"
#include "inference/wander.hpp"

namespace fastcurve::core {

class ResidualNoise {
 public:
  /// Nothing if the textbook's errors stand.
  static std::optional<ResidualNoise> find(const ResidualCells& residuals, double edf,
                                           NoiseMode mode, Weighting weighting);

  /// Without `mixing` and `gain`, which depend on the kind of curve.
  const NoiseModel& model() const { return model_; }

  /// The covariances of the sums of w a_j(x) r, both (width, width) and in one unit.
  struct Sandwich {
    std::vector<double> found;
    std::vector<double> textbook;
  };
  /// Over the rows `within`. values(j, x, n, out) gives a_j, in any unit that all share.
  using Columns = std::function<void(std::size_t, const double*, std::size_t, double*)>;
  Sandwich sandwich(Interval within, std::size_t width, const Columns& values) const;

  /// The variance of a local average, over the textbook's, at each x of `x`, which this fills.
  /// errors(x, n, out) gives the textbook's standard errors for s = 1.
  std::vector<double> local_inflations(
      double edf, const std::function<void(const double*, std::size_t, double*)>& errors,
      std::vector<double>& x) const;

 private:
  NoiseModel model_;
  std::vector<CellReading> readings_;  // with deviations in units of s
  Mixture mixture_;
  int w_exponent_ = 0;
};

}  // namespace fastcurve::core
