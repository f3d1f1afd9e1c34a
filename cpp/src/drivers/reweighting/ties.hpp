// What exactly repeated values of y say. The spread of a majority that ties is zero, whatever the
// noise was before it was rounded, counted or clipped.
#pragma once

#include <cmath>

#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

struct Ties {
  /// A repeated value far from all the others, which stands for a missing one. NaN if none does.
  double sentinel = NAN;
  /// What to add to the standard deviation of a point for the steps that y takes.
  double allowance = 0.0;
  /// Whether most rows have one value.
  bool piled = false;
  /// What makes a scale that counts those rows the scale of the others.
  double widening = 1.0;
};

Ties find_ties(const OrderedRows& rows);

}  // namespace fastcurve::core
