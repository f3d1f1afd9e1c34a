// What every kind of fit returns: a curve and the statistics of its residuals.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "fastcurve/core/curve.hpp"
#include "fastcurve/core/data.hpp"

namespace fastcurve::core {

struct Statistics {
  std::int64_t n = 0;         // rows used
  double rss = 0.0;           // weighted residual sum of squares
  double edf = 0.0;           // effective degrees of freedom: the trace of the hat matrix
  double residual_std = 0.0;  // sqrt(rss / (n - edf)); NaN if no degree of freedom is left
  double r_squared = 0.0;     // against the weighted mean; 1 for constant y
  Weighting weighting = Weighting::none;
};

/// The statistics of any curve on this data, in one pass. For a fit whose own sums do not give
/// them.
Statistics measure(const Curve& curve, const Data& data, double edf);

/// Immutable. It keeps no copy of the data and no reference to it.
class Fit {
 public:
  Fit(std::shared_ptr<const Curve> curve, const Statistics& statistics)
      : curve_(std::move(curve)), statistics_(statistics) {}

  const std::shared_ptr<const Curve>& curve() const { return curve_; }
  const Statistics& statistics() const { return statistics_; }
  double operator()(double x) const { return (*curve_)(x); }

 private:
  std::shared_ptr<const Curve> curve_;
  Statistics statistics_;
};

}  // namespace fastcurve::core
