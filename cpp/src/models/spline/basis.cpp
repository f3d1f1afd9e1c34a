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
  result.origins.resize(cells() + 2);
  result.coef.resize((cells() + 2) * (degree + 1));
  with_width(degree + 1, [&](auto width) {
    constexpr int kWidth = decltype(width)::value;
    for (std::size_t p = 0; p < cells() + 2; ++p) {
      const std::size_t cell = std::clamp<std::size_t>(p, 1, cells()) - 1;
      result.origins[p] = knots[std::max<std::size_t>(p, 1) - 1];
      const auto b = taylor_of<kWidth>(cell, result.origins[p], 1.0 / result.scale);
      const BandRow c = local(cell);
      // The B-splines add up to 1, so differences serve, and a level curve comes out exactly so.
      // They are from the largest B-spline, as a small one may have a huge coefficient.
      int largest = 0;
      for (int j = 1; j < kWidth; ++j) largest = b[j][0] > b[largest][0] ? j : largest;
      std::array<double, kWidth> sums{};
      for (int j = 0; j < kWidth; ++j) {
        for (int k = 0; k < kWidth; ++k) sums[k] += b[j][k] * (c[j] - c[largest]);
      }
      sums[0] += c[largest];
      for (int k = 0; k < kWidth; ++k)
        result.coef[p * kWidth + k] = p == cell + 1 || k < 2 ? sums[k] : 0.0;
    }
  });
  return result;
}

}  // namespace fastcurve::core
