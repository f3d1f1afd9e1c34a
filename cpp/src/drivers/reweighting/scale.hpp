// The robust scale, and the reach of the window that follows from it. All read the residuals in
// rows.z() and the weights in rows.u().
#pragma once

#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

/// The size of the residual that only a minority exceeds, for a curve with this many parameters to
/// place on rows.
double majority_residual(OrderedRows& rows, double parameters);

/// The size that a quarter of the residuals stay within.
double nearest_quarter(OrderedRows& rows);

/// Of the residuals that have weight.
struct ResidualShape {
  double count;
  double skew;
  bool is_smooth;  // whether neighbours are alike, as where the curve misses signal
  double beyond;   // the share that has lost its weight, though within three times the window
};

ResidualShape find_shape(OrderedRows& rows, double scale);

/// For a curve that outliers have not moved. It leaves out the rows whose y is `sentinel`.
double first_reach(OrderedRows& rows, double parameters, double sentinel);

struct Scale {
  double deviation;  // NaN if no degree of freedom is left
  double reach;
};

/// For the least-squares fit with those weights, whose sum is `weight`.
Scale fitted_scale(OrderedRows& rows, const Statistics& statistics, double weight);

/// Up to this, a residual may come from the arithmetic.
double rounding_of_y(OrderedRows& rows);

}  // namespace fastcurve::core
