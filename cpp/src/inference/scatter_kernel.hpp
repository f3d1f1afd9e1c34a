// Summing residuals by cell: in registers while x stays in one cell, and row by row elsewhere.
#pragma once

#if defined(__AVX2__) && FASTCURVE_LANES == 4
#include <immintrin.h>
#define FASTCURVE_SCATTER_IN_FOURS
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

/// Adds the four terms of each of the first `count` lanes to the record at that lane's offset.
FASTCURVE_INLINE void add_by_lane(Vec a, Vec b, Vec c, Vec d, const std::int32_t* offset,
                                  std::size_t count, double* records) {
#ifdef FASTCURVE_SCATTER_IN_FOURS
  if (count >= kLanes) {  // four rows become four records by a transposition
    const __m256d heads[2] = {_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b)};
    const __m256d tails[2] = {_mm256_unpacklo_pd(c, d), _mm256_unpackhi_pd(c, d)};
    for (int k = 0; k < 2; ++k) {
      double* low = records + offset[k];
      store(low, load(low) + _mm256_insertf128_pd(heads[k], _mm256_castpd256_pd128(tails[k]), 1));
      double* high = records + offset[k + 2];
      store(high, load(high) + _mm256_permute2f128_pd(heads[k], tails[k], 0x31));
    }
    return;
  }
#endif
  for (int l = 0; l < kLanes && static_cast<std::size_t>(l) < count; ++l) {
    const double terms[4] = {lane(a, l), lane(b, l), lane(c, l), lane(d, l)};
    for (int k = 0; k < 4; ++k) records[offset[l] + k] += terms[k];
  }
}

/// Adds the first `count` rows of a block of kScatterBlock, and widens the range of positions seen.
template <bool Weighted, int Degree>
FASTCURVE_INLINE void add_to_any_cells(const Tile& tile, const double* fitted, std::size_t begin,
                                       std::size_t count, const std::uint32_t* cells,
                                       const ScatterTask& task, double* records, Vec& stray) {
  constexpr std::int32_t kStride = Weighted ? kWeightedRecord : kPlainRecord;
  const auto first = static_cast<std::int32_t>(task.first);
  const Vec last = splat(task.last + (1.0 - 0x1p-30));
  std::int32_t offset[kScatterBlock];
  for (std::size_t i = 0; i < kScatterBlock; i += kLanes) {
    prefetch_ahead(tile.x + begin + i);
    const Vec wanted = (load(tile.x + begin + i) - task.start) * task.per_unit;
    const Vec kept = min(max(wanted, splat(task.first)), last);
    stray += (wanted - kept) * (wanted - kept);
#ifdef FASTCURVE_SCATTER_IN_FOURS
    const __m128i cell = _mm_sub_epi32(_mm256_cvttpd_epi32(kept), _mm_set1_epi32(first));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(offset + i),
                     _mm_mullo_epi32(cell, _mm_set1_epi32(kStride)));
#else
    for (int l = 0; l < kLanes; ++l)
      offset[i + l] = (static_cast<std::int32_t>(lane(kept, l)) - first) * kStride;
#endif
  }
  for (std::size_t i = 0; cells != nullptr && i < count; ++i)
    offset[i] = static_cast<std::int32_t>(cells[i]) * kStride;
  for (std::size_t i = 0; i < count; i += kLanes) {
    prefetch_ahead(tile.y + begin + i);
    Vec u;
    Vec r;
    read_rows<Degree>(tile, fitted, begin + i, task, u, r);
    if constexpr (Weighted) {
      const Vec w = load(tile.w + begin + i) * task.w_scale;
      const Vec root = square_root(w);
      add_by_lane(w * u, w * r, w * r * r, splat(1.0), offset + i, count - i, records);
      add_by_lane(w, w * w, root, root * magnitude(r), offset + i, count - i, records + 4);
      add_by_lane(w * magnitude(r), Vec{}, Vec{}, Vec{}, offset + i, count - i, records + 8);
    } else {
      add_by_lane(u, r, r * r, splat(1.0), offset + i, count - i, records);
    }
  }
}

template <bool Weighted, int Degree>
bool scatter_rows(const Tile tile, const double* fitted, const std::uint32_t* cells,
                  const ScatterTask task, double* __restrict records) {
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
