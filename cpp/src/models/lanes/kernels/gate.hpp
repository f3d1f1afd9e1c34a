// Proves for a vector of series that noise="auto" would leave them the textbook's errors.
#pragma once

#include "models/lanes/kernels/design.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::simd {
namespace {

// A single fit takes its own residuals, whose rounding may move the evidence a little.
constexpr double kSafeEvidence = 0.99;
// Below this share of the sum of squares about zero, rounding in the residuals could sway a test.
constexpr double kBlurredShare = 1e-22;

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
    rising = counts & (next <= last) ? Vec{} : rising;
    last = counts ? next : last;
    if (at % kRowsPerLook == kRowsPerLook - 1 && !any(rising)) break;
  }
  return rising;
}

/// `to = from` in the lanes where the condition holds.
template <class Condition>
FASTCURVE_INLINE void assign_where(Condition condition, const NoiseGate<Vec>& from,
                                   NoiseGate<Vec>& to) {
  constexpr std::size_t kSums = sizeof(NoiseGate<Vec>) / sizeof(Vec);
  Vec sums[2][kSums];
  memcpy(sums[0], &from, sizeof from);
  memcpy(sums[1], &to, sizeof to);
  for (std::size_t k = 0; k < kSums; ++k) sums[1][k] = condition ? sums[0][k] : sums[1][k];
  memcpy(static_cast<void*>(&to), sums[1], sizeof to);
}

/// Flags the lanes in which the tests may find something. `Shared` lanes count the same rows.
template <bool Shared, bool Weighted, int Fixed, class Residual>
Vec may_find_noise(const Design<Fixed>& design, const std::size_t* order, const Residual residual) {
  NoiseGate<Vec> gate;
  for (std::size_t at = 0; at < design.rows; ++at) {
    const std::size_t i = order != nullptr ? order[at] : at;
    const Vec* N = design.table + i * design.terms();
    if (Shared && lane(N[0], 0) == 0.0) continue;
    NoiseGate<Vec> next = gate;
    Weighted ? next.add(residual(i, N), N[0]) : next.add(residual(i, N));
    if constexpr (Shared) {
      gate = next;
    } else {
      assign_where(N[0] != 0.0, next, gate);
    }
  }
  return flag(gate.evidence() > kSafeEvidence);
}

}  // namespace
}  // namespace fastcurve::simd
