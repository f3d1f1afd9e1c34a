#include "inference/residual_grid.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "inference/residual_pass.hpp"
#include "linalg/finite.hpp"
#include "linalg/scaling.hpp"
#include "runtime/errors.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

// So many take about 70 kB as text.
constexpr std::size_t kMostGridCells = 384;
constexpr std::size_t kGridHeader = 4;
constexpr std::array kCellFields{&ResidualCell::x,
                                 &ResidualCell::count,
                                 &ResidualCell::weight,
                                 &ResidualCell::sum,
                                 &ResidualCell::squares,
                                 &ResidualCell::sizes,
                                 &ResidualCell::weight_squares,
                                 &ResidualCell::roots,
                                 &ResidualCell::weighted_sizes};

/// Joins the cells that share a place on the grid.
void join_on_grid(ResidualGrid& grid) {
  // A mean of rows that all lie on an edge may have been rounded to just below it.
  constexpr double kNudge = 1e-9;
  std::vector<ResidualCell>& cells = grid.residuals.cells;
  const double per_unit = 1.0 / grid.width;
  std::size_t kept = 0;
  double last = 0.0;
  for (const ResidualCell& cell : cells) {
    const double place = grid.width > 0.0 ? std::floor(cell.x * per_unit + kNudge) : cell.x;
    if (kept > 0 && place == last && std::isfinite(place)) {
      cells[kept - 1].add(cell);
    } else {
      cells[kept++] = cell;
    }
    last = place;
  }
  cells.resize(kept);
}

void coarsen(ResidualGrid& grid) {
  const std::vector<ResidualCell>& cells = grid.residuals.cells;
  for (join_on_grid(grid); cells.size() > kMostGridCells; join_on_grid(grid)) {
    // No narrower grid joins as many neighbours as must be joined.
    std::vector<double> gaps(cells.size() - 1);
    for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = cells[i + 1].x - cells[i].x;
    const auto needed = gaps.end() - static_cast<std::ptrdiff_t>(kMostGridCells);
    std::nth_element(gaps.begin(), needed, gaps.end());
    grid.width = std::max(2.0 * grid.width, power_of_two(exponent_of(*needed)));
  }
}

void share_units(ResidualCells& a, ResidualCells& b) {
  const int w_exponent = std::max(a.w_exponent, b.w_exponent);
  const bool by_a = b.y_size == 0.0 || (a.y_size > 0.0 && a.r_exponent > b.r_exponent);
  const int r_exponent = by_a ? a.r_exponent : b.r_exponent;
  for (ResidualCells* cells : {&a, &b}) {
    if (cells->w_exponent == w_exponent && cells->r_exponent == r_exponent) continue;
    const double w = power_of_two(cells->w_exponent - w_exponent);
    const double r = power_of_two(cells->r_exponent - r_exponent);
    const double root = std::sqrt(w);
    for (ResidualCell& c : cells->cells) {
      c = {c.x,
           c.count,
           c.weight * w,
           c.sum * w * r,
           c.squares * w * r * r,
           c.sizes * root * r,
           c.weight_squares * w * w,
           c.roots * root,
           c.weighted_sizes * w * r};
    }
    *cells = {std::move(cells->cells), w_exponent, r_exponent, cells->y_size * r};
  }
}

/// Of two grids in the same units, from the same curve.
ResidualGrid joined_grids(const ResidualGrid& a, const ResidualGrid& b) {
  const ResidualCells& first = a.residuals;
  const ResidualCells& second = b.residuals;
  ResidualGrid all{{{}, first.w_exponent, first.r_exponent, std::max(first.y_size, second.y_size)},
                   std::max(a.width, b.width)};
  all.residuals.cells.reserve(first.cells.size() + second.cells.size());
  std::merge(first.cells.begin(), first.cells.end(), second.cells.begin(), second.cells.end(),
             std::back_inserter(all.residuals.cells),
             [](const ResidualCell& left, const ResidualCell& right) { return left.x < right.x; });
  coarsen(all);
  return all;
}

/// Slowly, by sorting a few tiles at a time, for x that no even cells resolve.
ResidualGrid grid_by_sorting(const Curve& curve, const Rows& rows) {
  constexpr std::size_t kPieceRows = 8 * Rows::kTileRows;
  ResidualGrid all;
  for (std::size_t at = 0; at < rows.size(); at += kPieceRows) {
    Points points;
    rows.for_each_tile(
        at, std::min(rows.size(), at + kPieceRows),
        [&](const simd::Tile& tile, std::size_t row) { rows.append_checked(tile, row, points); });
    if (points.size() == 0) continue;
    ResidualGrid piece{cells_of_points(curve, std::move(points), rows.weight_exponent())};
    if (all.residuals.cells.empty()) {
      all = std::move(piece);
      coarsen(all);
    } else {
      share_units(all.residuals, piece.residuals);
      all = joined_grids(all, piece);
    }
  }
  return all;
}

}  // namespace

ResidualGrid ResidualGrid::of_rows(const Curve& curve, const Rows& rows) {
  constexpr std::size_t kSlots = 2 * kMostGridCells;
  const auto [lower, upper] = curve.domain();
  const double width = 2.0 * power_of_two(exponent_of((upper - lower) / (kSlots - 2)));
  if (rows.size() > 2 * kSlots && lower < upper && std::isfinite(upper - lower)) {
    const EvenCells cells{std::floor(lower / width) * width, width, kSlots};
    ResidualGrid grid{ResidualPass(curve, rows, cells).run(), width};
    if (!grid.residuals.is_crowded()) {
      coarsen(grid);
      return grid;
    }
  }
  return grid_by_sorting(curve, rows);
}

ResidualGrid ResidualGrid::merged(ResidualGrid a, const Curve& of_a, ResidualGrid b,
                                  const Curve& of_b, const Curve& curve) {
  share_units(a.residuals, b.residuals);
  a.residuals.rebase(of_a, curve);
  b.residuals.rebase(of_b, curve);
  return joined_grids(a, b);
}

std::vector<double> ResidualGrid::state() const {
  std::vector<double> numbers{width, static_cast<double>(residuals.w_exponent),
                              static_cast<double>(residuals.r_exponent), residuals.y_size};
  for (const ResidualCell& cell : residuals.cells) {
    for (const auto field : kCellFields) numbers.push_back(cell.*field);
  }
  // Sums that overflowed say nothing of the noise.
  if (!all_finite(numbers.data(), numbers.size())) numbers.clear();
  return numbers;
}

ResidualGrid ResidualGrid::from_state(const std::vector<double>& state, std::int64_t n) {
  constexpr double kMostUnitExponent = 4.0 * kMaxExponent;
  const std::size_t count = state.size() / kCellFields.size();
  bool sound = state.size() == kGridHeader + count * kCellFields.size() &&
               count <= kMostGridCells && all_finite(state.data(), state.size()) &&
               state[0] >= 0.0 && state[3] >= 0.0 &&
               std::max(std::abs(state[1]), std::abs(state[2])) <= kMostUnitExponent;
  ResidualGrid grid;
  if (sound)
    grid = {{{}, static_cast<int>(state[1]), static_cast<int>(state[2]), state[3]}, state[0]};
  double rows = 0.0;
  double least = -HUGE_VAL;
  for (std::size_t at = kGridHeader; sound && at < state.size();) {
    ResidualCell& cell = grid.residuals.cells.emplace_back();
    for (const auto field : kCellFields) cell.*field = state[at++];
    sound = cell.x >= least && cell.count >= 1.0 && cell.weight >= 0.0 && cell.squares >= 0.0;
    least = cell.x;
    rows += cell.count;
  }
  if (!sound || rows != static_cast<double>(n))
    refuse("the stored residuals cannot have come from any data");
  return grid;
}

}  // namespace fastcurve::core
