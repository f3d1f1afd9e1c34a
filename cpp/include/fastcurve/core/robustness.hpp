// What a fit keeps of a loss other than least squares.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core {

/// How a robust fit weighs a point of weight w, by the ratio of its residual to `rounding` plus the
/// root of reach^2 (1 / w + the fit's variance at x over s^2) + misfit(x)^2 / w.
struct Robustness {
  double reach = 0.0;  // the robust scale, widened if it rests on few points; may be infinite
  double rounding = 0.0;
  std::shared_ptr<const Curve>
      misfit;                 // what neighbouring points show of error in the curve; may be null
  std::int64_t outliers = 0;  // rows that got no weight
};

/// At most one of these is set.
struct Reweighting {
  std::optional<Robustness> robustness;
  std::optional<double> quantile;
};

}  // namespace fastcurve::core
