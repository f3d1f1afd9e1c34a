#include "inference/residual_cells.hpp"

#include <algorithm>

#include <cmath>

#include "linalg/scaling.hpp"
#include "ranks/sort_rows.hpp"

namespace fastcurve::core {
namespace {

constexpr double kMeanNormalSize = 0.7978845608028654;  // sqrt(2 / pi)

}  // namespace

ResidualCell ResidualCell::of_moments(double x, double count, double weight, double sum,
                                      double squares) {
  const double root = std::sqrt(weight / count);
  const double sizes =
      std::sqrt(count * squares) * (1.0 + (kMeanNormalSize - 1.0) * (1.0 - 1.0 / count));
  return {x,           count, weight, sum, squares, sizes, weight * weight / count, count * root,
          sizes * root};
}

void ResidualCell::add(const ResidualCell& other) {
  weight += other.weight;
  const double share = other.weight / weight;
  if (x != other.x) x = std::min(other.x, std::max(x, x * (1.0 - share) + other.x * share));
  count += other.count;
  sum += other.sum;
  squares += other.squares;
  sizes += other.sizes;
  weight_squares += other.weight_squares;
  roots += other.roots;
  weighted_sizes += other.weighted_sizes;
}

ResidualCells cells_of_points(const Curve& curve, Points points, int weight_exponent) {
  const std::size_t n = points.size();
  ResidualCells found = ResidualCells::in_units_of(points, weight_exponent);
  sort_rows({points.x.data(), points.y.data(), points.w.data(), n});
  std::vector<double> fitted(n);
  curve.evaluate_tile(points.x.data(), n, fitted.data());
  const double r_scale = power_of_two(-found.r_exponent);
  const double w_scale = power_of_two(weight_exponent - found.w_exponent);
  found.cells.reserve(n);
  for (std::size_t i = 0; i < n; ++i) {
    const double w = points.w[i] * w_scale;
    const double root = w == 1.0 ? 1.0 : std::sqrt(w);
    const double r = points.y[i] * r_scale - fitted[i] * r_scale;
    const ResidualCell cell{points.x[i],        1.0,   w,    w * r,          w * r * r,
                            root * std::abs(r), w * w, root, w * std::abs(r)};
    if (i > 0 && points.x[i] == points.x[i - 1]) {
      found.cells.back().add(cell);
    } else {
      found.cells.push_back(cell);
    }
  }
  return found;
}

ResidualCells ResidualCells::in_units_of(const Points& points, int weight_exponent) {
  if (points.size() == 0) return {{}, weight_exponent, 0, 0.0};
  const double size = std::abs(points.y[largest_y(points)]);
  const int heaviest = exponent_of(*std::max_element(points.w.begin(), points.w.end()));
  // Even, so that the roots of the weights scale exactly too.
  return {{}, weight_exponent + heaviest / 2 * 2, exponent_of(size), size * unit_scale(size)};
}

void ResidualCells::rebase(const Curve& from, const Curve& to) {
  const std::size_t n = cells.size();
  std::vector<double> values(3 * n);  // x, and the two curves there
  for (std::size_t i = 0; i < n; ++i) values[i] = cells[i].x;
  from.evaluate_tile(values.data(), n, values.data() + n);
  to.evaluate_tile(values.data(), n, values.data() + 2 * n);
  const double scale = power_of_two(-r_exponent);
  for (std::size_t i = 0; i < n; ++i) {
    ResidualCell& cell = cells[i];
    const double share = 1.0 / cell.weight;
    const double before = cell.squares;
    const double within =
        cell.count > 1.0 ? std::max(0.0, before - cell.sum * cell.sum * share) : 0.0;
    cell.sum += cell.weight * (values[n + i] * scale - values[2 * n + i] * scale);
    cell.squares = within + cell.sum * cell.sum * share;
    // The residuals keep their shape, unless it was mostly the curve's doing.
    if (cell.squares < 4.0 * before && before < 4.0 * cell.squares) {
      const double factor = std::sqrt(cell.squares / before);
      cell.sizes *= factor;
      cell.weighted_sizes *= factor;
    } else {
      const auto normal =
          ResidualCell::of_moments(cell.x, cell.count, cell.weight, cell.sum, cell.squares);
      cell.sizes = normal.sizes;
      cell.weighted_sizes = normal.weighted_sizes;
    }
  }
}

bool ResidualCells::is_crowded() const {
  double all = 0.0;
  double most = 0.0;
  for (const ResidualCell& cell : cells) {
    all += cell.count;
    most = std::max(most, cell.count);
  }
  return most > 0.6 * all;
}

}  // namespace fastcurve::core
