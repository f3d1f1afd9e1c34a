#include "inference/residual_cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fastcurve/core/cell_index.hpp"
#include "inference/noise_kernels.hpp"
#include "linalg/scaling.hpp"
#include "ranks/quantiles.hpp"
#include "ranks/sort_rows.hpp"
#include "rows/reduce.hpp"

namespace fastcurve::core {
namespace {

constexpr double kMeanNormalSize = 0.7978845608028654;  // sqrt(2 / pi)

/// Empty cells, in units that bring the y and the weights of these points near 1.
ResidualCells in_units_of(const Points& points, int weight_exponent) {
  if (points.size() == 0) return {{}, weight_exponent, 0, 0.0};
  const double size = std::abs(points.y[largest_y(points)]);
  const int heaviest = exponent_of(*std::max_element(points.w.begin(), points.w.end()));
  // Even, so that the roots of the weights scale exactly too.
  return {{}, weight_exponent + heaviest / 2 * 2, exponent_of(size), size * unit_scale(size)};
}

/// locate(x, n, cells) names one of `count` cells for each x. `centre` lies among the rows.
template <class Locate>
ResidualCells scatter_residuals(const Curve& curve, const Rows& rows, std::size_t count,
                                double centre, const Locate& locate) {
  constexpr std::size_t kSampleSize = 64;
  constexpr std::size_t kMostChunks = 8;
  Points typical = rows.sample(std::min(kSampleSize, rows.size()));
  if (typical.size() == 0) typical = rows.all();
  ResidualCells found = in_units_of(typical, rows.weight_exponent());
  const auto [lower, upper] = curve.domain();
  const double x_scale = unit_scale(0.5 * upper - 0.5 * lower);
  const simd::ScatterTask task{x_scale, centre * x_scale, power_of_two(-found.r_exponent),
                               power_of_two(rows.weight_exponent() - found.w_exponent)};
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    std::vector<double> records(count * simd::kNoiseRecord);
    std::array<double, Rows::kTileRows> fitted;
    std::array<std::uint32_t, Rows::kTileRows> cells;
    Points space;
    rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
      const simd::Tile tile = rows.checked(raw, first_row, space);
      curve.evaluate_tile(tile.x, tile.n, fitted.data());
      locate(tile.x, tile.n, cells.data());
      FASTCURVE_WIDEST(simd::noise_kernels)
          .scatter(tile, fitted.data(), cells.data(), task, records.data());
    });
    return records;
  };
  const auto merge = [](std::vector<double>& total, const std::vector<double>& part) {
    for (std::size_t i = 0; i < total.size(); ++i) total[i] += part[i];
  };
  const std::vector<double> records = reduce(rows.size(), 1.5, of_range, merge, kMostChunks);

  found.cells.reserve(count);
  for (std::size_t c = 0; c < count; ++c) {
    const double* r = &records[c * simd::kNoiseRecord];
    if (r[4] == 0.0) continue;
    ResidualCell cell{0.0, r[4], r[5], r[1], r[2], r[3], r[6], r[7], r[8]};
    if (r[5] == 0.0) cell = {0.0, r[4], r[4], r[1], r[2], r[3], r[4], r[4], r[3]};
    const double least = found.cells.empty() ? lower : found.cells.back().x;
    cell.x = std::min(upper, std::max(least, (task.origin + r[0] / cell.weight) / x_scale));
    found.cells.push_back(cell);
  }
  return found;
}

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
  ResidualCells found = in_units_of(points, weight_exponent);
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

ResidualCells cells_in_slots(const Curve& curve, const Rows& rows, const Slots& slots) {
  return scatter_residuals(curve, rows, slots.size(), curve.domain().lower, slots);
}

ResidualCells cells_of_rows(const Curve& curve, const Rows& rows, std::size_t count) {
  // The slots overhang by odd shares, so that no x on a regular grid lies on an edge, where its
  // rounding would decide.
  const auto [lower, upper] = curve.domain();
  const double width = upper / static_cast<double>(count) - lower / static_cast<double>(count);
  ResidualCells found = cells_in_slots(
      curve, rows,
      Slots({lower - 0.001414213562 * width, upper + 0.002718281828 * width}, count + 1));
  if (!is_crowded(found)) return found;
  std::vector<double> edges = spaced_by_rank(rows, survey(rows), count);
  const double centre = edges[edges.size() / 2];
  const CellIndex index(std::move(edges));
  return scatter_residuals(
      curve, rows, index.cells(), centre,
      [&](const double* x, std::size_t n, std::uint32_t* cells) { index.locate(x, n, cells); });
}

bool is_crowded(const ResidualCells& found) {
  double all = 0.0;
  double most = 0.0;
  for (const ResidualCell& cell : found.cells) {
    all += cell.count;
    most = std::max(most, cell.count);
  }
  return most > 0.6 * all;
}

}  // namespace fastcurve::core
