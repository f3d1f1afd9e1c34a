// The passes over y, for series side by side in the lanes.
#pragma once

#include "models/lanes/kernels/design.hpp"

namespace fastcurve::simd {
namespace {

/// Over the rows, for r = root(w) (y - pilot(x)).
template <int Fixed>
struct LaneSums {
  Vec T[Design<Fixed>::kRoom];  // sum root(w) N_k r
  Vec squares;                  // sum r^2

  FASTCURVE_INLINE void clear(int K) {
    for (int k = 0; k < K; ++k) T[k] = Vec{};
    squares = Vec{};
  }
};

/// `residual(row, N)` gives r from the row of the design's table, or anything if it does not count.
template <int Fixed, class Residual>
FASTCURVE_INLINE LaneSums<Fixed> project(const Design<Fixed>& design, const Residual& residual) {
  const int K = design.terms();
  LaneSums<Fixed> sums{};
  for (std::size_t i = 0; i < design.rows; ++i) {
    const Vec* N = design.table + i * K;
    const Vec any = residual(i, N);
    const Vec r = N[0] != 0.0 ? any : Vec{};
    for (int k = 0; k < K; ++k) sums.T[k] += N[k] * r;
    sums.squares += r * r;
  }
  return sums;
}

/// The first pass. Its pilot is one of y's own values, so that an offset costs no digits.
template <int Fixed>
struct FirstPass {
  Vec level;
  LaneSums<Fixed> sums;
};

template <int Fixed>
FirstPass<Fixed> first_pass(const Design<Fixed>& design, const LaneReader y) {
  const Vec level = y.pick(design.first_row);
  return {level, project(design, [&](std::size_t i, const Vec* N) {
            y.prefetch(i);
            return (y[i] - level) * N[0];
          })};
}

/// A few rows of series that are neighbours in memory and share a design.
template <class Number>
struct Band {
  static constexpr int kRows = 4;
  static constexpr int kWidth = 2;  // vectors that share each load from N

  const Number* y[kRows];
  const Vec* N[kRows];
  std::ptrdiff_t next;  // the distance in y to the next band

  /// Adds the rows to the passes of the vectors from v on.
  template <bool Weighted, int Fixed>
  FASTCURVE_INLINE void add(int K, std::size_t v, FirstPass<Fixed>* passes) const {
    Vec r[kWidth][kRows];
    for (int j = 0; j < kRows; ++j) {
      prefetch_at(y[j] + v * kLanes, next);
      for (int u = 0; u < kWidth; ++u) {
        r[u][j] = load_as_doubles(y[j] + (v + u) * kLanes) - passes[v + u].level;
        if (Weighted) r[u][j] *= N[j][0];
      }
    }
    for (int k = 0; k < K; ++k) {
      Vec T[kWidth];
      for (int u = 0; u < kWidth; ++u) T[u] = passes[v + u].sums.T[k];
      for (int j = 0; j < kRows; ++j) {
        for (int u = 0; u < kWidth; ++u) T[u] += Weighted || k > 0 ? N[j][k] * r[u][j] : r[u][j];
      }
      for (int u = 0; u < kWidth; ++u) passes[v + u].sums.T[k] = T[u];
    }
    for (int u = 0; u < kWidth; ++u) {
      for (const Vec& entry : r[u]) passes[v + u].sums.squares += entry * entry;
    }
  }
};

/// `first_pass`, to the bit, for an even number of vectors whose series are neighbours in memory
/// and share a design. It reads band by band, which memory serves twice as fast.
template <bool Weighted, int Fixed, class Number>
void first_passes(const Design<Fixed>& design, const Number* y, std::ptrdiff_t row_step,
                  std::size_t vectors, FirstPass<Fixed>* passes) {
  constexpr int kRows = Band<Number>::kRows;
  const int K = design.terms();
  const auto first_row = static_cast<std::size_t>(lane(design.first_row, 0));
  const auto start_of = [&](std::size_t row) {
    return y + static_cast<std::ptrdiff_t>(row) * row_step;
  };
  for (std::size_t v = 0; v < vectors; ++v) {
    passes[v].level = load_as_doubles(start_of(first_row) + v * kLanes);
    passes[v].sums.clear(K);
  }
  for (std::size_t i = 0; i < design.rows; i += kRows) {
    Band<Number> band{{}, {}, kRows * row_step};
    for (int j = 0; j < kRows; ++j) {
      const bool counts = i + j < design.rows && lane(design.table[(i + j) * K], 0) != 0.0;
      const std::size_t row = counts ? i + j : first_row;  // where r is zero
      band.y[j] = start_of(row);
      band.N[j] = design.table + row * K;
    }
    for (std::size_t v = 0; v < vectors; v += band.kWidth)
      band.template add<Weighted>(K, v, passes);
  }
}

}  // namespace
}  // namespace fastcurve::simd
