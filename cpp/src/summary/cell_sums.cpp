#include "summary/cell_sums.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "linalg/scaling.hpp"
#include "runtime/errors.hpp"
#include "summary/chunks.hpp"

namespace fastcurve::core {
namespace {

constexpr double kNanosecondsPerRow = 2.0;
constexpr std::size_t kCacheLine = 64;

std::vector<double> interior(const std::vector<double>& edges) {
  if (edges.size() < 2) refuse("cells need at least 2 edges, got ", edges.size());
  return {edges.begin() + 1, edges.end() - 1};
}

/// The kernel's padded records, without the padding.
void unpack(const double* records, const simd::CellSummer& summer, CellSums& sums) {
  double* to = sums.values.data();
  for (std::size_t c = 0; c < sums.cells(); ++c, records += summer.stride) {
    to = std::copy_n(records, 2 * sums.degree + 1, to);
    to = std::copy_n(records + summer.products, sums.degree + 1, to);
    to = std::copy_n(records + summer.squares, 3, to);
  }
}

CellSums sum_range(const Rows& rows, std::size_t begin, std::size_t end, const Cells& cells,
                   int degree, const CellUnits& units, const Curve* pilot) {
  const simd::CellSummer& summer = simd::kernels().cells->of_degree[degree - 1];
  std::vector<double> storage(cells.size() * summer.stride + kCacheLine / sizeof(double));
  void* records = storage.data();
  std::size_t room = storage.size() * sizeof(double);
  std::align(kCacheLine, room - kCacheLine, records, room);
  const simd::CellTask task{cells.axes(), static_cast<double*>(records), units.y_scale,
                            units.level * units.y_scale,
                            power_of_two(rows.weight_exponent() - units.weight_exponent)};

  CellSums sums(cells.size(), degree);
  Points space;
  std::array<double, simd::kCellRun> fitted;
  std::array<std::uint32_t, simd::kCellRun> found;
  const double* pilot_values = pilot != nullptr ? fitted.data() : nullptr;
  rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
    const simd::Tile tile = rows.checked(raw, first_row, space);
    for (std::size_t at = 0, n = 0; at < tile.n; at += n) {
      const std::size_t most = std::min(simd::kCellRun, tile.n - at);
      const CellIndex::Run common = cells.index().leading_run(tile.x + at, most);
      n = common.count > 0 ? common.count : most;
      const simd::Tile run{tile.x + at, tile.y + at, tile.w != nullptr ? tile.w + at : nullptr, n,
                           false};
      if (pilot != nullptr) pilot->evaluate_tile(run.x, run.n, fitted.data());
      if (common.count > 0) {
        summer.one_cell(run, pilot_values, common.cell, task);
      } else {
        cells.index().locate(run.x, run.n, found.data());
        summer.scatter(run, pilot_values, found.data(), task);
      }
    }
  });
  unpack(task.records, summer, sums);
  return sums;
}

}  // namespace

Cells::Cells(std::vector<double> edges) : edges_(std::move(edges)), index_(interior(edges_)) {
  axes_.reserve(edges_.size() - 1);
  for (std::size_t c = 0; c + 1 < edges_.size(); ++c) {
    const double half = edges_[c + 1] / 2 - edges_[c] / 2;
    axes_.push_back({edges_[c] + half, unit_scale(2 * half)});
  }
}

CellSums::CellSums(std::size_t cells, int degree_of_pieces)
    : degree(degree_of_pieces), values(cells * stride()) {}

void CellSums::add(const CellSums& other) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
}

CellSums sum_cells(const Rows& rows, const Cells& cells, int degree, const CellUnits& units,
                   const Curve* pilot) {
  if (degree < 1 || degree > simd::kMostCellDegree) {
    refuse("degree must be from 1 to ", simd::kMostCellDegree, ", got ", degree);
  }
  return reduce_chunks(
      rows, cells, kNanosecondsPerRow,
      [&](std::size_t begin, std::size_t end) {
        return sum_range(rows, begin, end, cells, degree, units, pilot);
      },
      &CellSums::add);
}

}  // namespace fastcurve::core
