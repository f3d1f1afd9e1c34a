// What periodic and seasonal splines share: rows folded into one period, and a spline that joins
// up.
#pragma once

#include <memory>
#include <vector>

#include "fastcurve/core/cyclic.hpp"
#include "models/spline/shapes/wrapped.hpp"
#include "models/spline/source.hpp"

namespace fastcurve::core {

/// The rows with the phase of x in place of x.
class Folded {
 public:
  Folded(const Data& data, const Phase& phase);

  /// Rounds the phases far below any detail of a cycle, so that x which are whole periods apart but
  /// for their own rounding tie, as they would in other units.
  void merge_twins(double period);

  /// With this y, which must outlive the result.
  Data with(const Column& y) const;

 private:
  Data data_;
  std::vector<double> phases_;
};

std::vector<double> even_knots(Interval domain, int cells);

/// The knots and smoothing of an open spline over one period, on enough cells to be wrapped.
/// Without a penalty, only wrapping tells whether the rows determine it.
Choice choose_cycle(const SplineSource& source, const SplineOptions& options);

/// One of the choice's bands, in the spline's whole coefficients instead of those beside its line.
Band with_line(Band band, const Choice& choice);

/// The spline with these coefficients times `unit`, plus `level`.
CyclicCurve::Part spline_curve(const SplineBasis& basis, const double* coef, double unit = 1.0,
                               double level = 0.0);

}  // namespace fastcurve::core
