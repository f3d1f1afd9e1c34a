// The O(M^2) sums: every product of two Newton basis functions.
#pragma once

#include "simd/kernels/newton_form.hpp"
#include "simd/kernels/precise_residual.hpp"
#include "simd/kernels/row_reader.hpp"

namespace fastcurve::simd {
namespace {

constexpr std::size_t kColumnVectors = kNewtonTileRows / kLanes;

/// Writes sqrt(w) [N_0 .. N_M, r] for Count vectors of rows to columns[k * kColumnVectors + u].
/// The products run forwards: at a node they become zero and stay so, where Horner's rule could
/// overflow on a far outlier.
template <int Count, class Reader>
FASTCURVE_INLINE void write_columns(Reader& reader, std::size_t at, const SumsTask& task,
                                    Vec* columns) {
  const int degree = task.pilot.degree;
  reader.prefetch(at, Count * kLanes);
  Vec x[Count];
  Vec y[Count];
  Vec basis[Count];
  Vec r[Count];
  for (int u = 0; u < Count; ++u) {
    const RowVectors row = reader.read(at + u * kLanes);
    x[u] = row.x;
    columns[u] = basis[u] = Reader::kWeighted ? square_root(row.w) : row.w;
    y[u] = row.y * task.y_scale;
    r[u] = (y[u] - task.pilot.coef[0]) * basis[u];
  }
  for (int k = 1; k <= degree; ++k) {
    const double node = task.pilot.nodes[k - 1];
    const double scale = task.pilot.scales[k - 1];
    const double coef = task.pilot.coef[k];
    for (int u = 0; u < Count; ++u) {
      basis[u] *= newton_factor(x[u], node, scale);
      r[u] -= coef * basis[u];
      columns[k * kColumnVectors + u] = basis[u];
    }
  }
  for (int u = 0; task.precise && u < Count; ++u) {
    const NewtonForm& pilot = task.pilot;
    r[u] = precise_residual(x[u], y[u], degree, pilot.nodes, pilot.scales, pilot.coef) * columns[u];
  }
  for (int u = 0; u < Count; ++u) {
    if (Reader::kWeighted && task.snap > 0.0) {
      const auto at_node = (basis[u] == 0.0) | (x[u] == task.inside);
      Vec terms{};
      for (int k = 0; k <= degree; ++k)
        terms += magnitude(task.pilot.coef[k] * columns[k * kColumnVectors + u]);
      r[u] = (at_node & (magnitude(r[u]) <= task.snap * terms)) ? Vec{} : r[u];
    }
    columns[(degree + 1) * kColumnVectors + u] = r[u];
  }
}

/// gram[i * width + j] += sum of rows[i] * cols[j], for one block; on the diagonal, for j <= i.
template <bool Diagonal>
FASTCURVE_INLINE void add_block(const Vec* rows, const Vec* cols, std::size_t vectors, Vec* gram,
                                int width) {
  Vec block[kGramBlock][kGramBlock];
  for (int i = 0; i < kGramBlock; ++i) {
    for (int j = 0; j < (Diagonal ? i + 1 : kGramBlock); ++j) {
      block[i][j] = rows[i * kColumnVectors] * cols[j * kColumnVectors];
    }
  }
  for (std::size_t v = 1; v < vectors; ++v) {
    for (int i = 0; i < kGramBlock; ++i) {
      for (int j = 0; j < (Diagonal ? i + 1 : kGramBlock); ++j) {
        block[i][j] += rows[i * kColumnVectors + v] * cols[j * kColumnVectors + v];
      }
    }
  }
  for (int i = 0; i < kGramBlock; ++i) {
    for (int j = 0; j < (Diagonal ? i + 1 : kGramBlock); ++j) gram[i * width + j] += block[i][j];
  }
}

void newton_sums(const Tile& tile, const SumsTask& task, double* sums, Extent& extent,
                 double* scratch) {
  const int size = task.pilot.degree + 2;
  const int width = (size + kGramBlock - 1) / kGramBlock * kGramBlock;
  const std::size_t misalignment = reinterpret_cast<std::size_t>(scratch) / sizeof(double) % kLanes;
  // columns: (width, kColumnVectors), those from `size` on zero. gram: (width, width), lower half.
  Vec* columns = reinterpret_cast<Vec*>(scratch + kLanes - misalignment);
  Vec* gram = columns + width * kColumnVectors;
  for (Vec* v = columns + size * kColumnVectors; v < gram + width * width; ++v) *v = Vec{};

  read_in_groups<kLanes>(tile, task.inside, task.w_scale, [&](auto reader) {
    for (std::size_t at = 0; at < reader.size(); at += kNewtonTileRows) {
      const std::size_t left = (reader.size() - at) / kLanes;
      const std::size_t vectors = left < kColumnVectors ? left : kColumnVectors;
      std::size_t v = 0;
      for (; v + kUnroll <= vectors; v += kUnroll) {
        write_columns<kUnroll>(reader, at + v * kLanes, task, columns + v);
      }
      for (; v < vectors; ++v) write_columns<1>(reader, at + v * kLanes, task, columns + v);

      for (int i = 0; i < width; i += kGramBlock) {
        const Vec* rows = columns + i * kColumnVectors;
        for (int j = 0; j < i; j += kGramBlock) {
          add_block<false>(rows, columns + j * kColumnVectors, vectors, gram + i * width + j,
                           width);
        }
        add_block<true>(rows, rows, vectors, gram + i * width + i, width);
      }
    }
    reader.report(extent);
  });

  for (int i = 0; i < size; ++i) {
    for (int j = 0; j <= i; ++j) *sums++ += sum_lanes(gram[i * width + j]);
  }
}

}  // namespace
}  // namespace fastcurve::simd
