// Straight lines through vertices.
#include "fastcurve/core/piecewise.hpp"
#include "linalg/wide.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

std::size_t count_lines(const std::vector<double>& knots, const std::vector<double>& values) {
  if (knots.size() < 2 || values.size() != knots.size()) {
    refuse("lines need at least 2 knots and a value for each, got ", knots.size(), " and ",
           values.size());
  }
  return knots.size() - 1;
}

Wide slope_after(std::size_t p, const std::vector<double>& knots,
                 const std::vector<double>& values) {
  return (Wide(values[p + 1]) - values[p]) / (Wide(knots[p + 1]) - knots[p]);
}

}  // namespace

Pieces join_vertices(const std::vector<double>& knots, const std::vector<double>& values) {
  const std::size_t count = count_lines(knots, values);
  Pieces pieces{1,
                {knots.begin() + 1, knots.end() - 1},
                {knots.begin(), knots.end() - 1},
                std::vector<double>(2 * count),
                unit_scale(knots.back() - knots.front())};
  for (std::size_t p = 0; p < count; ++p) {
    const double width = knots[p + 1] * pieces.scale - knots[p] * pieces.scale;
    pieces.coef[2 * p] = values[p];
    pieces.coef[2 * p + 1] = (values[p + 1] - values[p]) / width;
  }
  return pieces;
}

std::vector<double> slopes_of(const std::vector<double>& knots, const std::vector<double>& values) {
  std::vector<double> slopes(count_lines(knots, values));
  for (std::size_t p = 0; p < slopes.size(); ++p) {
    slopes[p] = static_cast<double>(slope_after(p, knots, values));
  }
  return slopes;
}

std::vector<double> intercepts_of(const std::vector<double>& knots,
                                  const std::vector<double>& values) {
  std::vector<double> intercepts(count_lines(knots, values));
  for (std::size_t p = 0; p < intercepts.size(); ++p) {
    intercepts[p] = static_cast<double>(values[p] - knots[p] * slope_after(p, knots, values));
  }
  return intercepts;
}

}  // namespace fastcurve::core
