// What neighbouring rows say, with no model of the curve.
#pragma once

#include <memory>
#include <vector>

#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

/// Straight lines through block medians: a curve that scattered outliers cannot move.
std::shared_ptr<const Curve> median_curve(OrderedRows& rows, Flexibility flexibility);

/// A step function of how far the curve itself is off, in the units of rows.z(), which must hold
/// its residuals; null if nowhere. Outliers are a scattered minority, so where nearly all of a few
/// neighbours lie to one side, or most of many are far off, the fault is the curve's.
std::shared_ptr<const Curve> find_misfit(OrderedRows& rows, double scale);

/// The rows that have weight, though they lie far from the block medians and many of their
/// neighbours have none. Overwrites rows.z().
std::vector<std::size_t> unsupported_rows(OrderedRows& rows, const Curve& medians, double scale);

/// Where there is misfit, takes the median of its closest neighbours from each residual in
/// rows.z(). A narrow peak then looks like no outlier, and a spike on its flank still does. Returns
/// the misfit that is left.
std::shared_ptr<const Curve> follow_neighbours(OrderedRows& rows, double scale);

}  // namespace fastcurve::core
