// Moments are quick to sum, but cannot tell the shape of a few, tied or huddled points. Such cells
// show in their pivots, and their rows are then rotated in one by one.
#include "cells/cell_factors.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "cells/chunks.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::core {
namespace {

// With fewer rows to a cell, too many cells need rotations for the moments to be worth their pass.
constexpr std::size_t kLeastRowsForMoments = 16;
// A pivot is good to 1e-16 of the cell's weight, so one of this share keeps 10 digits. Evenly
// spread points give 2e-2 at degree 3, and 1e-3 at degree 5.
constexpr double kLeastPivot = 1e-6;
// Residuals that are a smaller share of the sum of squares have lost more than 5 digits.
constexpr double kLeastLeftover = 1e-5;
constexpr double kNanosecondsPerRotation = 10.0;

/// Cholesky on one cell's moments. Returns what its polynomial leaves over, unless a pivot is poor.
std::optional<double> factor_moments(const CellSums& sums, const Cells& cells, std::size_t cell,
                                     std::array<Equation, kMostWidth>& rows) {
  const int degree = sums.degree;
  const double* moments = sums.moments(cell);
  const double half = (cells.origin(cell) - cells.edges()[cell]) * cells.scale(cell);
  double least = kLeastPivot * moments[0];
  double leftover = sums.squares(cell);
  for (int k = 0; k <= degree; ++k, least *= half * half) {
    Equation& row = rows[k];
    row = {0.0, {}, sums.products(cell)[k]};
    std::copy_n(moments + 2 * k, degree + 1 - k, row.a.begin());
    for (int i = 0; i < k; ++i) {
      const double factor = rows[i].weight * rows[i].a[k - i];
      for (int l = k; l <= degree; ++l) row.a[l - k] -= factor * rows[i].a[l - i];
      row.target -= factor * rows[i].target;
    }
    row.weight = row.a[0];
    if (!(row.weight > least && least > 0.0)) return std::nullopt;
    for (int l = k; l <= degree; ++l) row.a[l - k] /= row.weight;
    row.target /= row.weight;
    leftover -= row.weight * row.target * row.target;
  }
  for (int k = 0; k < degree; ++k) {  // from powers of u to powers of t = u + half
    for (int i = 1; i <= degree; ++i) {
      for (int l = degree; l >= std::max(i, k + 1); --l) {
        rows[k].a[l - k] += half * rows[k].a[l - k - 1];
      }
    }
  }
  return leftover;
}

struct Factored {
  Band band;
  std::vector<char> doubtful;  // (cells): left out of `band`
  double squares = 0.0;        // of the other cells
};

Factored factor_sums(const CellSums& sums, const Cells& cells) {
  const int width = sums.degree + 1;
  Factored result{Band(cells.size() * width, width), std::vector<char>(cells.size())};
  std::array<Equation, kMostWidth> rows;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    if (sums.count(c) == 0.0) continue;
    const std::optional<double> leftover = factor_moments(sums, cells, c, rows);
    result.doubtful[c] = leftover ? 0 : 1;
    if (!leftover) continue;
    for (int k = 0; k < width; ++k) result.band.set(c * width + k, rows[k]);
    result.band.leftover += std::max(*leftover, 0.0);
    result.squares += sums.squares(c);
  }
  return result;
}

/// The best polynomial of each cell.
PiecewisePolynomial pilot_of(const Band& band, const Cells& cells) {
  const std::vector<double>& edges = cells.edges();
  Pieces pieces{band.width() - 1,
                {edges.begin() + 1, edges.end() - 1},
                {edges.begin(), edges.end() - 1},
                band.solve(),
                unit_scale(edges.back() - edges.front())};
  pieces.coef.resize(band.size());
  for (std::size_t j = 0; j < band.size(); ++j) {
    const double ratio = cells.scale(j / band.width()) / pieces.scale;
    for (std::size_t k = j % band.width(); k > 0; --k) pieces.coef[j] *= ratio;
  }
  return {std::move(pieces), {edges.front(), edges.back()}};
}

Band rotate_rows(const Rows& rows, const Cells& cells, int degree, const CellUnits& units,
                 const std::vector<char>& wanted) {
  const int width = degree + 1;
  const double w_scale = power_of_two(rows.weight_exponent() - units.weight_exponent);
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    Band band(cells.size() * width, width);
    Points space;
    std::array<std::uint32_t, Rows::kTileRows> found;
    Equation row{1.0, {1.0}, 0.0};
    rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
      const simd::Tile tile = rows.checked(raw, first_row, space);
      cells.index().locate(tile.x, tile.n, found.data());
      for (std::size_t i = 0; i < tile.n; ++i) {
        const std::size_t c = found[i];
        if (wanted[c] == 0) continue;
        const double t = (tile.x[i] - cells.edges()[c]) * cells.scale(c);
        for (int k = 1; k < width; ++k) row.a[k] = row.a[k - 1] * t;
        row.weight = tile.w != nullptr ? tile.w[i] * w_scale : 1.0;
        row.target = (tile.y[i] - units.level) * units.y_scale;
        band.add(c * width, row);
      }
    });
    return band;
  };
  return reduce_chunks(rows, cells, kNanosecondsPerRotation, of_range, &Band::merge);
}

}  // namespace

Band factor_cells(const Rows& rows, const Cells& cells, int degree, const CellUnits& units) {
  if (rows.size() < kLeastRowsForMoments * cells.size()) {
    return rotate_rows(rows, cells, degree, units, std::vector<char>(cells.size(), 1));
  }
  Factored found = factor_sums(sum_cells(rows, cells, degree, units), cells);
  Band& band = found.band;
  if (band.leftover < kLeastLeftover * found.squares) {
    const PiecewisePolynomial pilot = pilot_of(band, cells);
    Band rest = factor_sums(sum_cells(rows, cells, degree, units, &pilot), cells).band;
    for (std::size_t j = 0; j < band.size(); ++j) band.target(j) += rest.target(j);
    band.leftover = rest.leftover;
  }
  if (std::count(found.doubtful.begin(), found.doubtful.end(), 1) > 0) {
    band.merge(rotate_rows(rows, cells, degree, units, found.doubtful));
  }
  return std::move(band);
}

}  // namespace fastcurve::core
