#include "models/spline/basis.hpp"

#include <cmath>

#include "linalg/rotate.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::core {

double SplineBasis::scale() const { return unit_scale(knots.back() - knots.front()); }

BandBlock SplineBasis::taylor(std::size_t cell, double origin, double step) const {
  return with_width(degree + 1, [&](auto width) {
    const auto found = taylor_of<width>(cell, origin, step);
    BandBlock b{};
    for (int j = 0; j < width; ++j) std::copy(found[j].begin(), found[j].end(), b[j].begin());
    return b;
  });
}

Pieces SplineBasis::pieces(const std::function<BandRow(std::size_t)>& local) const {
  Pieces result{degree, knots, {}, {}, scale()};
  // The last knot belongs to the last cell, so that derivatives there are those of the spline.
  result.breaks.back() = std::nextafter(knots.back(), HUGE_VAL);
  result.origins.reserve(cells() + 2);
  result.coef.reserve((cells() + 2) * (degree + 1));
  const auto append = [&](std::size_t cell, double origin, int highest) {
    const BandBlock b = taylor(cell, origin, 1.0 / result.scale);
    const BandRow c = local(cell);
    result.origins.push_back(origin);
    // The B-splines add up to 1, so differences serve, and a level curve comes out exactly so.
    // They are from the largest B-spline, as a small one may have a huge coefficient.
    int largest = 0;
    for (int j = 1; j <= degree; ++j) largest = b[j][0] > b[largest][0] ? j : largest;
    for (int k = 0; k <= degree; ++k) {
      double sum = 0.0;
      for (int j = 0; j <= degree && k <= highest; ++j) sum += b[j][k] * (c[j] - c[largest]);
      result.coef.push_back(k == 0 ? c[largest] + sum : sum);
    }
  };
  append(0, knots.front(), 1);
  for (std::size_t cell = 0; cell < cells(); ++cell) append(cell, knots[cell], degree);
  append(cells() - 1, knots.back(), 1);
  return result;
}

}  // namespace fastcurve::core
