// Dates and durations, counted in integer ticks, as the numbers that a fit takes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

namespace fastcurve::core {

/// A missing date or duration.
inline constexpr std::int64_t kNoTime = std::numeric_limits<std::int64_t>::min();

using TickRange = std::pair<std::int64_t, std::int64_t>;

/// The least and the greatest of the ticks that are not missing, if there are any.
std::optional<TickRange> tick_range(const std::int64_t* ticks, std::size_t n);

/// ((ticks - start) - rest) * multiplier / divisor. One of the last two should be 1, so that a
/// whole number of units comes out whole.
struct TickScale {
  std::int64_t start = 0;
  double rest = 0.0;
  double multiplier = 1.0;
  double divisor = 1.0;
};

/// Subtracts in integers, which is exact. NaN for what is missing.
void tick_offsets(const std::int64_t* ticks, std::size_t n, const TickScale& scale, double* out);

/// The inverse, to the nearest tick, for a scale without a `rest`. The offsets of the ticks in
/// `ends` give exactly those. Returns false if a result lies beyond the range of ticks.
bool ticks_at(const double* offsets, std::size_t n, const TickScale& scale, TickRange ends,
              std::int64_t* out);

}  // namespace fastcurve::core
