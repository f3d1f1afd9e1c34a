// Proves for a vector of series that noise="auto" would leave them the textbook's errors.
#pragma once

#include "models/lanes/kernels/design.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::simd {
namespace {

// Inlines all that a function calls. The gate's sums stay in registers only so.
#if FASTCURVE_LANES > 1
#define FASTCURVE_FLAT __attribute__((flatten, noinline))
#else
#define FASTCURVE_FLAT
#endif

using core::kBlurredShare;
using core::kSafeEvidence;

/// Flags the lanes whose x strictly ascend over the rows that count, taken in `order`.
template <int Fixed>
Vec ascending(const Design<Fixed>& design, const LaneReader x, const std::size_t* order) {
  constexpr std::size_t kRowsPerLook = 8;
  Vec rising = splat(1.0);
  Vec last = splat(-HUGE_VAL);
  for (std::size_t at = 0; at < design.rows; ++at) {
    const std::size_t i = order != nullptr ? order[at] : at;
    const auto counts = design.table[i * design.terms()] != 0.0;
    const Vec next = x[i];
    rising = (counts & (next <= last)) ? Vec{} : rising;
    last = counts ? next : last;
    if (at % kRowsPerLook == kRowsPerLook - 1 && !any(rising)) break;
  }
  return rising;
}

/// A row's residual sqrt(w) r, in units of the root of rss, and sqrt(w). Both are zero in a lane
/// where the row does not count.
struct GateRow {
  Vec residual;
  Vec root;
};

/// LevelTest's moments by additions alone. Sum k weighs each size by (m choose k), for the m rows
/// after it. That counts ranks from the end, to which the test is blind.
struct RepeatedSums {
  Vec sums[5] = {};

  /// `counts` is a flag, or the number 1.
  template <class Flag>
  FASTCURVE_INLINE void add(Vec size, Flag counts) {
    for (int k = 4; k > 0; --k) sums[k] += sums[k - 1] * counts;
    sums[0] += size;
  }

  /// The factors are the forward differences of (m + 1/2)^j at 0.
  FASTCURVE_INLINE LevelTest<Vec> test() const {
    const Vec* s = sums;
    return {{s[0], s[0] / 2.0 + s[1], s[0] / 4.0 + (s[1] + s[2]) * 2.0,
             s[0] / 8.0 + s[1] * 3.25 + s[2] * 9.0 + s[3] * 6.0,
             s[0] / 16.0 + s[1] * 5.0 + s[2] * 29.0 + s[3] * 48.0 + s[4] * 24.0}};
  }
};

/// Flags the lanes in which the tests may find something, given row(0) to row(rows - 1) by
/// ascending x, of which n count. It takes NoiseGate's sums in two loops, so that they fit in the
/// registers.
template <bool Gaps, bool Weighted, class Row>
FASTCURVE_FLAT Vec may_find_noise(std::size_t rows, Vec n, const Row row) {
  constexpr std::size_t kRun = 128;
  constexpr int kMemories = CorrelationTest<Vec>::kMemories;
  CorrelationTest<Vec> correlation;
  RepeatedSums level;
  SizeSums<Vec> sums;
  for (std::size_t start = 0; start < rows; start += kRun) {
    const std::size_t count = rows - start < kRun ? rows - start : kRun;
    Vec residuals[kRun];
    Vec roots[kRun];
    for (std::size_t i = 0; i < count; ++i) {
      const auto [e, root] = row(start + i);
      residuals[i] = e;
      if constexpr (Gaps) roots[i] = root;
      const Vec size = keep_bits(e, ~std::uint64_t{0} >> 1U);
      Gaps ? level.add(size, flag(root != 0.0)) : level.add(size, 1.0);
      if constexpr (Weighted) {
        sums.roots += root;
        sums.weights += root * root;
        sums.products += root * size;
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      Vec past[kMemories];
      for (int k = 0; k < kMemories; ++k) past[k] = correlation.past[k];
      correlation.add(residuals[i]);
      for (int k = 0; Gaps && k < kMemories; ++k) {
        correlation.past[k] = roots[i] != 0.0 ? correlation.past[k] : past[k];
      }
    }
  }
  sums.squares = splat(1.0);
  return flag(NoiseGate<Vec>{correlation, level.test(), sums, n}.evidence() > kSafeEvidence);
}

}  // namespace
}  // namespace fastcurve::simd
