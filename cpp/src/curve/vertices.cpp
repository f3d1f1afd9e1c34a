// Straight lines through vertices.
#include "curve/vertices.hpp"

#include "fastcurve/core/piecewise.hpp"
#include "linalg/wide.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

std::vector<std::size_t> checked_starts(const std::vector<double>& knots,
                                        const std::vector<double>& values) {
  if (knots.size() < 2 || values.size() != knots.size()) {
    refuse("lines need at least 2 knots and a value for each, got ", knots.size(), " and ",
           values.size());
  }
  return line_starts(knots);
}

Wide slope_after(std::size_t p, const std::vector<double>& knots,
                 const std::vector<double>& values) {
  if (values[p + 1] == values[p]) return 0.0;
  return (Wide(values[p + 1]) - values[p]) / (Wide(knots[p + 1]) - knots[p]);
}

}  // namespace

Pieces join_vertices(const std::vector<double>& knots, const std::vector<double>& values) {
  const std::vector<std::size_t> starts = checked_starts(knots, values);
  Pieces pieces{1, {}, {}, {}, unit_scale(knots.back() - knots.front())};
  pieces.origins.reserve(starts.size());
  pieces.coef.reserve(2 * starts.size());
  for (const std::size_t p : starts) {
    const double width = knots[p + 1] * pieces.scale - knots[p] * pieces.scale;
    const double rise = values[p + 1] - values[p];
    pieces.origins.push_back(knots[p]);
    pieces.coef.push_back(values[p]);
    pieces.coef.push_back(rise == 0.0 ? 0.0 : rise / width);
  }
  pieces.breaks.assign(pieces.origins.begin() + 1, pieces.origins.end());
  return pieces;
}

std::vector<double> slopes_of(const std::vector<double>& knots, const std::vector<double>& values) {
  std::vector<double> slopes;
  for (const std::size_t p : checked_starts(knots, values)) {
    slopes.push_back(static_cast<double>(slope_after(p, knots, values)));
  }
  return slopes;
}

std::vector<double> intercepts_of(const std::vector<double>& knots,
                                  const std::vector<double>& values) {
  std::vector<double> intercepts;
  for (const std::size_t p : checked_starts(knots, values)) {
    intercepts.push_back(static_cast<double>(values[p] - knots[p] * slope_after(p, knots, values)));
  }
  return intercepts;
}

}  // namespace fastcurve::core
