// B-splines.
#pragma once

#include <algorithm>
#include <vector>

#include "fastcurve/core/piecewise.hpp"
#include "linalg/rotate.hpp"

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

  /// The same for Width = degree + 1, and only the first Terms powers: the recurrence of Cox and
  /// de Boor, on polynomials.
  template <int Width, int Terms = Width>
  auto taylor_of(std::size_t cell, double origin, double step) const {
    std::array<std::array<double, Terms>, Width> b{{{1.0}}};
    FASTCURVE_UNROLL
    for (int p = 1; p < Width; ++p) {
      FASTCURVE_UNROLL
      for (int j = p - 1; j >= 0; --j) {
        const double lower = padded(cell + Width + j - p);
        const double upper = padded(cell + Width + j);
        const double rising = (origin - lower) / (upper - lower);
        const double falling = (upper - origin) / (upper - lower);
        const double slope = step / (upper - lower);
        for (int k = std::min(p, Terms - 1); k >= 0; --k) {
          const double carried = k > 0 ? slope * b[j][k - 1] : 0.0;
          b[j + 1][k] += rising * b[j][k] + carried;
          b[j][k] = falling * b[j][k] - carried;
        }
      }
    }
    return b;
  }

  /// The coefficient of B-spline j in (x - knots[0]) scale(): the mean of its inner knots.
  double abscissa(std::size_t j) const {
    const double unit = scale();
    double sum = 0.0;
    for (int i = 1; i <= degree; ++i) sum += (padded(j + i) - knots[0]) * unit;
    return sum / degree;
  }

  /// The curve whose B-splines have the coefficients local[c] on cell c, continued straight.
  Pieces pieces(const std::function<BandRow(std::size_t)>& local) const;
};

}  // namespace fastcurve::core
