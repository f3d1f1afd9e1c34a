// Outliers are scattered, so what neighbouring rows agree on is the fault of the curve or the
// scale, and widens the window there.
#pragma once

#include <memory>

#include "drivers/reweighting/ordered.hpp"
#include "drivers/reweighting/ties.hpp"

namespace fastcurve::core {

/// What counts as agreement in one set of rows.
struct Neighbours {
  Ties ties;
  /// So many rows in a row are not all outliers by chance.
  std::size_t run = 0;
  /// Whether the curve should follow such a run. If not, only a stretch of wider noise counts.
  bool heeded = true;
  /// The reach that they suggest, for a fit that leaves no freedom to find its own.
  double reach = HUGE_VAL;
};

/// The step function Robustness::misfit, from the residuals in rows.z(); null if it is zero.
std::shared_ptr<const Curve> find_misfit(OrderedRows& rows, const Neighbours& neighbours,
                                         const Robustness& rule);

}  // namespace fastcurve::core
