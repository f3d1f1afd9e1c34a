// Summing residuals by cell: in registers while x stays in one cell, and row by row elsewhere.
#pragma once

#if defined(__AVX2__) && FASTCURVE_LANES > 1
#include <immintrin.h>
#endif

#include "inference/noise_kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

constexpr std::size_t kScatterBlock = 64;
constexpr int kInFlight = 2;
constexpr std::size_t kStep = kInFlight * kLanes;
// In place of the degree of a polynomial.
constexpr int kGivenValues = 0;

FASTCURVE_INLINE std::int32_t cell_at(double x, const ScatterTask& task) {
  const double position = (x - task.start) * task.per_unit;
  const double above = position > task.first ? position : task.first;
  return static_cast<std::int32_t>(above < task.last ? above : task.last);
}

/// The u and r of a vector of rows.
template <int Degree>
FASTCURVE_INLINE void read_rows(const Tile& tile, const double* fitted, std::size_t at,
                                const ScatterTask& task, Vec& u, Vec& r) {
  u = load(tile.x + at) * task.x_scale - task.origin;
  if constexpr (Degree == kGivenValues) {
    r = (load(tile.y + at) - load(fitted + at)) * task.r_scale;
  } else {
    Vec inner = splat(task.coef[Degree]);
    for (int k = Degree - 1; k >= 1; --k) inner = inner * (u - task.nodes[k]) + task.coef[k];
    r = (load(tile.y + at) * task.r_scale - task.coef[0]) - inner * u;
  }
}

template <bool Weighted>
FASTCURVE_INLINE void add_terms(Vec u, Vec r, Vec w, Vec* sums) {
  sums[0] += w * u;
  sums[1] += w * r;
  sums[2] += w * r * r;
  if constexpr (Weighted) {
    const Vec root = square_root(w);
    sums[4] += w;
    sums[5] += w * w;
    sums[6] += root;
    sums[7] += root * magnitude(r);
    sums[8] += w * magnitude(r);
  }
}

/// Adds the rows [begin, end), a multiple of kStep, unless they prove to lie beyond the cell.
template <bool Weighted, int Degree>
bool add_to_one_cell(const Tile& tile, const double* fitted, std::size_t begin, std::size_t end,
                     double cell, const ScatterTask& task, double* record) {
  constexpr int kSums = Weighted ? 9 : 3;
  Vec sums[kInFlight][kSums] = {};
  Vec lower = load(tile.x + begin);
  Vec upper = lower;
  for (std::size_t at = begin; at < end; at += kStep) {
    prefetch_ahead(tile.x + at);
    prefetch_ahead(tile.y + at);
    lower = min(lower, min(load(tile.x + at), load(tile.x + at + kLanes)));
    upper = max(upper, max(load(tile.x + at), load(tile.x + at + kLanes)));
    for (int k = 0; k < kInFlight; ++k) {
      Vec u;
      Vec r;
      read_rows<Degree>(tile, fitted, at + k * kLanes, task, u, r);
      add_terms<Weighted>(
          u, r, Weighted ? load(tile.w + at + k * kLanes) * task.w_scale : splat(1.0), sums[k]);
    }
  }
  const Vec below = (lower - task.start) * task.per_unit >= cell ? Vec{} : splat(1.0);
  const Vec above = (upper - task.start) * task.per_unit < cell + 1.0 ? Vec{} : splat(1.0);
  if (sum_lanes(below + above) > 0.0) return false;
  for (int k = 0; k < kSums; ++k) record[k] += sum_lanes(sums[0][k] + sums[1][k]);
  record[3] += static_cast<double>(end - begin);
  return true;
}

FASTCURVE_INLINE void add_plain_rows(const double* u, const double* r, const std::int32_t* offset,
                                     std::size_t count, double* records) {
#if defined(__AVX2__) && FASTCURVE_LANES > 1
  const std::size_t done = count - count % 4;
  // Four rows become four records by a transposition.
  for (std::size_t i = 0; i < done; i += 4) {
    const __m256d residual = _mm256_loadu_pd(r + i);
    const __m256d place = _mm256_loadu_pd(u + i);
    const __m256d square = residual * residual;
    const __m256d one = _mm256_set1_pd(1.0);
    const __m256d heads[2] = {_mm256_unpacklo_pd(place, residual),
                              _mm256_unpackhi_pd(place, residual)};
    const __m256d tails[2] = {_mm256_unpacklo_pd(square, one), _mm256_unpackhi_pd(square, one)};
    const auto add = [&](std::size_t row, __m256d terms) {
      double* record = records + offset[row];
      _mm256_storeu_pd(record, _mm256_loadu_pd(record) + terms);
    };
    for (std::size_t k = 0; k < 2; ++k) {
      add(i + k, _mm256_insertf128_pd(heads[k], _mm256_castpd256_pd128(tails[k]), 1));
      add(i + k + 2, _mm256_permute2f128_pd(heads[k], tails[k], 0x31));
    }
  }
#else
  const std::size_t done = 0;
#endif
  for (std::size_t left = count - done; left > 0; --left) {
    const std::size_t i = count - left;
    const double terms[kPlainRecord] = {u[i], r[i], r[i] * r[i], 1.0};
    for (std::size_t k = 0; k < kPlainRecord; ++k) records[offset[i] + k] += terms[k];
  }
}

/// Adds the first `count` rows of a block of kScatterBlock, and widens the range of positions seen.
template <bool Weighted, int Degree>
FASTCURVE_INLINE void add_to_any_cells(const Tile& tile, const double* fitted, std::size_t begin,
                                       std::size_t count, const std::uint32_t* cells,
                                       const ScatterTask& task, double* records, Vec& stray) {
  double u[kScatterBlock];
  double r[kScatterBlock];
  double position[kScatterBlock];
  std::int32_t offset[kScatterBlock];
  for (std::size_t i = 0; i < kScatterBlock; i += kLanes) {
    prefetch_ahead(tile.x + begin + i);
    prefetch_ahead(tile.y + begin + i);
    Vec place;
    Vec residual;
    read_rows<Degree>(tile, fitted, begin + i, task, place, residual);
    store(u + i, place);
    store(r + i, residual);
    const Vec wanted = (load(tile.x + begin + i) - task.start) * task.per_unit;
    const Vec kept = min(max(wanted, splat(task.first)), splat(task.last + (1.0 - 0x1p-30)));
    stray += (wanted - kept) * (wanted - kept);
    store(position + i, kept);
  }
  constexpr std::int32_t kStride = Weighted ? kWeightedRecord : kPlainRecord;
  const auto first = static_cast<std::int32_t>(task.first);
  for (std::size_t i = 0; i < kScatterBlock; ++i)
    offset[i] = (static_cast<std::int32_t>(position[i]) - first) * kStride;
  for (std::size_t i = 0; cells != nullptr && i < count; ++i)
    offset[i] = static_cast<std::int32_t>(cells[i]) * kStride;
  if constexpr (!Weighted) {
    add_plain_rows(u, r, offset, count, records);
  } else {
    for (std::size_t i = 0; i < count; ++i) {
      const double w = tile.w[begin + i] * task.w_scale;
      const double root = sqrt(w);
      const double size = fabs(r[i]);
      const double terms[9] = {w * u[i], w * r[i], w * r[i] * r[i], 1.0,     w,
                               w * w,    root,     root * size,     w * size};
      for (int k = 0; k < 9; ++k) records[offset[i] + k] += terms[k];
    }
  }
}

template <bool Weighted, int Degree>
bool scatter_rows(const Tile tile, const double* fitted, const std::uint32_t* cells,
                  const ScatterTask& task, double* __restrict records) {
  constexpr std::size_t kStride = Weighted ? kWeightedRecord : kPlainRecord;
  const std::size_t whole = tile.n - tile.n % kScatterBlock;
  Vec stray{};
  for (std::size_t at = 0; at < whole;) {
    const std::int32_t cell = cell_at(tile.x[at], task);
    const auto stays = [&](std::size_t rows) {
      return cell_at(tile.x[at + rows - 1], task) == cell;
    };
    if (cells == nullptr && stays(kScatterBlock) && stays(2) && stays(kScatterBlock / 2)) {
      std::size_t rows = stays(whole - at) ? whole - at : kScatterBlock;
      for (std::size_t step = 16 * kScatterBlock; step >= kScatterBlock; step /= 2) {
        if (at + rows + step <= whole && stays(rows + step)) rows += step;
      }
      double* record = records + static_cast<std::size_t>(cell - task.first) * kStride;
      if (add_to_one_cell<Weighted, Degree>(tile, fitted, at, at + rows, cell, task, record)) {
        at += rows;
        continue;
      }
    }
    add_to_any_cells<Weighted, Degree>(tile, fitted, at, kScatterBlock,
                                       cells != nullptr ? cells + at : nullptr, task, records,
                                       stray);
    at += kScatterBlock;
  }
  if (const std::size_t rest = tile.n - whole; rest > 0) {
    double last[4][kScatterBlock];
    const double* const columns[4] = {tile.x, tile.y, tile.w,
                                      Degree == kGivenValues ? fitted : nullptr};
    for (int k = 0; k < 4; ++k) {
      if (columns[k] != nullptr)
        copy_padded(columns[k] + whole, rest, last[k], kScatterBlock, columns[k][whole]);
    }
    add_to_any_cells<Weighted, Degree>({last[0], last[1], last[2], rest, false}, last[3], 0, rest,
                                       cells != nullptr ? cells + whole : nullptr, task, records,
                                       stray);
  }
  return sum_lanes(stray) == 0.0;
}

bool scatter(const Tile& tile, const double* fitted, const std::uint32_t* cells,
             const ScatterTask& task, double* records) {
  const auto kernel = tile.w != nullptr  ? scatter_rows<true, kGivenValues>
                      : task.degree == 1 ? scatter_rows<false, 1>
                      : task.degree == 2 ? scatter_rows<false, 2>
                      : task.degree == 3 ? scatter_rows<false, 3>
                                         : scatter_rows<false, kGivenValues>;
  return kernel(tile, fitted, cells, task, records);
}

}  // namespace
}  // namespace fastcurve::simd
