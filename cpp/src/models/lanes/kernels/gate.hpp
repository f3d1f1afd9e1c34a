// Proves for a vector of series that noise="auto" would leave them the textbook's errors.
#pragma once

#include <utility>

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

/// Runs `change` on the gate, and undoes it in the lanes where the condition fails. Sum by sum,
/// because a copy of the whole gate would keep it out of registers.
template <class Condition, class Change, std::size_t... K>
FASTCURVE_INLINE void change_where(Condition condition, NoiseGate<Vec>& gate, const Change& change,
                                   std::index_sequence<K...> /*sums*/) {
  auto* sums = reinterpret_cast<double*>(&gate);
  const Vec before[] = {load(sums + K * kLanes)...};
  change();
  (store(sums + K * kLanes, condition ? load(sums + K * kLanes) : before[K]), ...);
}

/// Flags the lanes in which the tests may find something. `Shared` lanes count the same rows.
template <bool Shared, bool Weighted, int Fixed, class Residual>
FASTCURVE_FLAT Vec may_find_noise(const Design<Fixed>& design, const std::size_t* order,
                                  const Residual residual) {
  NoiseGate<Vec> gate;
  for (std::size_t at = 0; at < design.rows; ++at) {
    const std::size_t i = order != nullptr ? order[at] : at;
    const Vec* N = design.table + i * design.terms();
    const auto add = [&] { Weighted ? gate.add(residual(i, N), N[0]) : gate.add(residual(i, N)); };
    if constexpr (Shared) {
      if (lane(N[0], 0) != 0.0) add();
    } else {
      change_where(N[0] != 0.0, gate, add, std::make_index_sequence<sizeof gate / sizeof(Vec)>());
    }
  }
  return flag(gate.evidence() > kSafeEvidence);
}

}  // namespace
}  // namespace fastcurve::simd
