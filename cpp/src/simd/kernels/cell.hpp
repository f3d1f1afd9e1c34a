// Moments of the rows in each cell. Rows of one cell go a vector of rows at a time; scattered rows
// go one at a time, a vector of moments to each addition.
#pragma once

#include "simd/cell_kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

constexpr int whole_vectors(int size) { return (size + kLanes - 1) / kLanes * kLanes; }

template <int Degree>
struct CellRecord {
  static constexpr int kProducts = whole_vectors(2 * Degree + 1);
  static constexpr int kSquares = kProducts + whole_vectors(Degree + 1);
  static constexpr int kStride = kSquares + whole_vectors(3);
};

void cell_residuals(const Tile& tile, const double* pilot, const CellTask& task,
                    double* __restrict r) {
  for (std::size_t i = 0; i < tile.n; ++i) r[i] = tile.y[i] * task.y_scale - task.level;
  if (pilot == nullptr) return;
  for (std::size_t i = 0; i < tile.n; ++i) r[i] -= pilot[i];
}

/// 1 in the lanes whose number has this bit, else 0.
FASTCURVE_INLINE Vec lanes_with(int bit) {
  double lanes[kLanes];
  for (int i = 0; i < kLanes; ++i) lanes[i] = (i & bit) != 0 ? 1.0 : 0.0;
  return load(lanes);
}

template <int Degree, bool Weighted>
void scatter_rows(const Tile& tile, const double* r, const std::uint32_t* cells,
                  const CellTask& task) {
  using Record = CellRecord<Degree>;
  const std::size_t n = tile.n;
  const double* weights = tile.w;
  double* records = task.records;
  const double w_scale = task.w_scale;
  double u[kCellRun];
  for (std::size_t i = 0; i < n; ++i) {
    const CellAxis axis = task.axes[cells[i]];
    u[i] = (tile.x[i] - axis.origin) * axis.scale;
  }
  for (std::size_t i = 0; i < n; ++i) {
    double* record = records + std::size_t{cells[i]} * Record::kStride;
    const double w = Weighted ? weights[i] * w_scale : 1.0;
    const Vec residual = splat(r[i]);
    const double square = w * r[i] * r[i];
    Vec terms = splat(w);  // w u^lane
    Vec step = splat(u[i]);
    for (int bit = 1; bit < kLanes; bit *= 2) {
      terms *= lanes_with(bit) * step + (1.0 - lanes_with(bit));
      step *= step;
    }
    for (int k = 0; k <= 2 * Degree; k += kLanes) {
      store(record + k, load(record + k) + terms);
      double* products = record + Record::kProducts + k;
      if (k <= Degree) store(products, load(products) + terms * residual);
      terms *= step;
    }
    record[Record::kSquares] += square;
    record[Record::kSquares + 1] += 1.0;
    if (Weighted) record[Record::kSquares + 2] += w * w;
  }
}

template <int Degree>
void scatter(const Tile& tile, const double* pilot, const std::uint32_t* cells,
             const CellTask& task) {
  double r[kCellRun];
  cell_residuals(tile, pilot, task, r);
  (tile.w != nullptr ? scatter_rows<Degree, true> : scatter_rows<Degree, false>)(tile, r, cells,
                                                                                 task);
}

template <int Degree>
void one_cell(const Tile& tile, const double* pilot, std::size_t cell, const CellTask& task) {
  using Record = CellRecord<Degree>;
  const CellAxis axis = task.axes[cell];
  const std::size_t whole = tile.n - tile.n % kLanes;
  double r[kCellRun];
  cell_residuals(tile, pilot, task, r);
  Vec moments[2 * Degree + 1] = {};
  Vec products[Degree + 1] = {};
  Vec squares{};
  Vec squared_weights{};
  for (std::size_t at = 0; at < whole; at += kLanes) {
    const Vec u = (load(tile.x + at) - axis.origin) * axis.scale;
    const Vec residual = load(r + at);
    Vec term = tile.w != nullptr ? load(tile.w + at) * task.w_scale : splat(1.0);
    squares += term * residual * residual;
    squared_weights += term * term;
    for (int k = 0; k <= 2 * Degree; ++k) {
      moments[k] += term;
      if (k <= Degree) products[k] += term * residual;
      term *= u;
    }
  }
  double* record = task.records + cell * Record::kStride;
  for (int k = 0; k <= 2 * Degree; ++k) record[k] += sum_lanes(moments[k]);
  for (int k = 0; k <= Degree; ++k) record[Record::kProducts + k] += sum_lanes(products[k]);
  record[Record::kSquares] += sum_lanes(squares);
  record[Record::kSquares + 1] += static_cast<double>(whole);
  if (tile.w != nullptr) record[Record::kSquares + 2] += sum_lanes(squared_weights);

  if (whole == tile.n) return;
  std::uint32_t cells[kLanes];
  for (std::uint32_t& each : cells) each = static_cast<std::uint32_t>(cell);
  const Tile rest{tile.x + whole, tile.y + whole, tile.w != nullptr ? tile.w + whole : nullptr,
                  tile.n - whole, false};
  scatter<Degree>(rest, pilot != nullptr ? pilot + whole : nullptr, cells, task);
}

void widen(const double* values, std::size_t n, double& lower, double& upper) {
  constexpr int kChains = 4;  // hides the latency of min and max
  constexpr std::size_t kGroup = std::size_t{kChains} * kLanes;
  Vec least[kChains];
  Vec most[kChains];
  for (int j = 0; j < kChains; ++j) {
    least[j] = splat(lower);
    most[j] = splat(upper);
  }
  const auto take = [&](int j, Vec v) {
    least[j] = min(least[j], v);
    most[j] = max(most[j], v);
  };
  std::size_t at = 0;
  for (; at + kGroup <= n; at += kGroup) {
    for (int j = 0; j < kChains; ++j) take(j, load(values + at + j * kLanes));
  }
  for (; at < n; ++at) take(0, splat(values[at]));
  for (int j = 1; j < kChains; ++j) {
    least[0] = min(least[0], least[j]);
    most[0] = max(most[0], most[j]);
  }
  for (int i = 0; i < kLanes; ++i) {
    if (lane(least[0], i) < lower) lower = lane(least[0], i);
    if (lane(most[0], i) > upper) upper = lane(most[0], i);
  }
}

template <int Degree>
constexpr CellSummer kSummer{CellRecord<Degree>::kProducts, CellRecord<Degree>::kSquares,
                             CellRecord<Degree>::kStride, scatter<Degree>, one_cell<Degree>};

constexpr CellKernels kCellKernels{{kSummer<1>, kSummer<2>, kSummer<3>, kSummer<4>, kSummer<5>},
                                   widen};

}  // namespace
}  // namespace fastcurve::simd
