// Moments are quick to sum, but cannot tell the shape of a few, tied or huddled points. Such cells
// show in their pivots, and their rows are then rotated in one by one.
#include "summary/cell_factors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "fastcurve/core/piecewise.hpp"
#include "linalg/scaling.hpp"
#include "summary/rotations.hpp"

namespace fastcurve::core {
namespace {

// With fewer rows to a cell, too many cells need rotations for the moments to be worth their pass.
constexpr std::size_t kLeastRowsForMoments = 16;
// A pivot is good to 1e-16 of the cell's weight, so one of this share keeps 10 digits. Evenly
// spread points give 2e-2 at degree 3, and 1e-3 at degree 5.
constexpr double kLeastPivot = 1e-6;
// Residuals that are a smaller share of the sum of squares have lost more than 5 digits.
constexpr double kLeastLeftover = 1e-5;

/// Rewrites an equation in u^first to u^degree as one in the same powers of u + offset.
void shift_powers(double* a, int first, int degree, double offset) {
  for (int i = 1; i <= degree; ++i) {
    for (int l = degree; l >= std::max(i, first + 1); --l)
      a[l - first] += offset * a[l - first - 1];
  }
}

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
  for (int k = 0; k < degree; ++k) shift_powers(rows[k].a.data(), k, degree, half);
  return leftover;
}

struct Factored {
  CellFactors factors;
  std::vector<char> doubtful;  // (cells): left out of `factors`
  double squares = 0.0;        // of the other cells
};

Factored factor_sums(const CellSums& sums, const Cells& cells) {
  const int width = sums.degree + 1;
  Factored result{{cells.size(), sums.degree}, std::vector<char>(cells.size())};
  CellFactors& factors = result.factors;
  std::array<Equation, kMostWidth> rows;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    if (sums.count(c) == 0.0) continue;
    const std::optional<double> leftover = factor_moments(sums, cells, c, rows);
    result.doubtful[c] = leftover ? 0 : 1;
    if (!leftover) continue;
    for (int k = 0; k < width; ++k) factors.band.set(c * width + k, rows[k]);
    factors.leftovers[c] = std::max(*leftover, 0.0);
    factors.band.leftover += factors.leftovers[c];
    factors.counts[c] = sums.count(c);
    factors.squared_weights[c] = sums.squared_weights(c);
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

}  // namespace

CellFactors::CellFactors(std::size_t cells, int degree)
    : band(cells * (degree + 1), degree + 1),
      leftovers(cells),
      counts(cells),
      squared_weights(cells) {}

void CellFactors::merge(const CellFactors& other) {
  band.leftover += other.band.leftover;
  const std::size_t width = band.width();
  for (std::size_t c = 0; c < counts.size(); ++c) {
    if (other.counts[c] == 0.0) continue;
    leftovers[c] += other.leftovers[c];
    for (std::size_t j = c * width; j < (c + 1) * width; ++j) {
      leftovers[c] += band.add(j, other.band.equation(j));
    }
    counts[c] += other.counts[c];
    squared_weights[c] += other.squared_weights[c];
  }
}

void CellFactors::merge_finer(const Cells& cells, const CellFactors& other,
                              const Cells& other_cells) {
  const int width = band.width();
  for (std::size_t from = 0; from < other_cells.size(); ++from) {
    if (other.counts[from] == 0.0) continue;
    const double edge = other_cells.edges()[from];
    const std::size_t c = cells.index().locate(edge);
    const double offset = (edge - cells.edges()[c]) * cells.scale(c);
    // A cell of no width has a scale of 1, and all its t are zero.
    const double ratio = std::min(1.0, cells.scale(c) / other_cells.scale(from));
    double power = 1.0;
    for (int k = 0; k < width; ++k, power *= ratio) {
      const Equation given = other.band.equation(from * width + k);
      Equation row{given.weight, {}, given.target};
      double factor = power;
      for (int l = k; l < width; ++l, factor *= ratio) row.a[l] = given.a[l - k] * factor;
      shift_powers(row.a.data(), 0, width - 1, offset);
      leftovers[c] += band.add(c * width, row);
    }
    leftovers[c] += other.leftovers[from];
    counts[c] += other.counts[from];
    squared_weights[c] += other.squared_weights[from];
  }
  band.leftover += other.band.leftover;
}

void CellFactors::change_units(const CellUnits& from, const CellUnits& to) {
  const int of_y = exponent_of(to.y_scale) - exponent_of(from.y_scale);
  const int of_weights = from.weight_exponent - to.weight_exponent;
  const double rise = (from.level - to.level) * to.y_scale;
  for (std::size_t j = 0; j < band.size(); ++j) {
    if (band.weight(j) == 0.0) continue;
    Equation row = band.equation(j);
    row.weight = std::ldexp(row.weight, of_weights);
    row.target = std::ldexp(row.target, of_y) + (j % band.width() == 0 ? rise : 0.0);
    band.set(j, row);
  }
  band.leftover = std::ldexp(band.leftover, of_weights + 2 * of_y);
  for (double& sum : leftovers) sum = std::ldexp(sum, of_weights + 2 * of_y);
  for (double& sum : squared_weights) sum = std::ldexp(sum, 2 * of_weights);
}

CellFactors factor_cells(const Rows& rows, const Cells& cells, int degree, const CellUnits& units) {
  if (rows.size() < kLeastRowsForMoments * cells.size()) {
    return rotate_rows(rows, cells, degree, units, std::vector<char>(cells.size(), 1));
  }
  Factored found = factor_sums(sum_cells(rows, cells, degree, units), cells);
  Band& band = found.factors.band;
  if (band.leftover < kLeastLeftover * found.squares) {
    const PiecewisePolynomial pilot = pilot_of(band, cells);
    CellFactors rest = factor_sums(sum_cells(rows, cells, degree, units, &pilot), cells).factors;
    for (std::size_t j = 0; j < band.size(); ++j) band.target(j) += rest.band.target(j);
    band.leftover = rest.band.leftover;
    found.factors.leftovers = std::move(rest.leftovers);
  }
  if (std::count(found.doubtful.begin(), found.doubtful.end(), 1) > 0) {
    found.factors.merge(rotate_rows(rows, cells, degree, units, found.doubtful));
  }
  return std::move(found.factors);
}

}  // namespace fastcurve::core
