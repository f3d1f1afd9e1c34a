// B-splines.
#pragma once

#include <algorithm>
#include <vector>

#include "fastcurve/core/piecewise.hpp"
#include "linalg/band.hpp"

namespace fastcurve::core {

/// Those of one degree on ascending knots, with the end knots repeated. B-splines c to c + degree
/// are the ones that reach cell c, between knots c and c + 1.
struct SplineBasis {
  std::vector<double> knots;
  int degree = 0;

  std::size_t cells() const { return knots.size() - 1; }
  std::size_t size() const { return cells() + degree; }
  Interval domain() const { return {knots.front(), knots.back()}; }
  /// The power of two that brings the range of x near 1.
  double scale() const;

  /// Entry i of the padded sequence: B-spline j lives between entries j and j + degree + 1.
  double padded(std::size_t i) const {
    return knots[std::clamp<std::size_t>(i, degree, size()) - degree];
  }

  /// [j][k] is the coefficient of t^k in B-spline cell + j on that cell, at x = origin + t step.
  BandBlock taylor(std::size_t cell, double origin, double step) const;

  /// The curve whose B-splines have the coefficients local[c] on cell c, continued straight.
  Pieces pieces(const std::function<BandRow(std::size_t)>& local) const;
};

}  // namespace fastcurve::core
