#include "fastcurve/core/times.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

constexpr double kNanosecondsPerTick = 1.0;

/// a - b, rounded once, even where that overflows an integer.
double tick_difference(std::int64_t a, std::int64_t b) {
  const std::uint64_t wrapped = static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b);
  const auto difference = static_cast<std::int64_t>(wrapped);
  if ((difference < 0) == (a < b)) return static_cast<double>(difference);
  return a < b ? -static_cast<double>(0 - wrapped) : static_cast<double>(wrapped);
}

}  // namespace

std::optional<TickRange> tick_range(const std::int64_t* ticks, std::size_t n) {
  constexpr std::int64_t kLatest = std::numeric_limits<std::int64_t>::max();
  TickRange range{kLatest, kNoTime};
  std::mutex mutex;
  for_each_run(n, kNanosecondsPerTick, [&](std::size_t begin, std::size_t end) {
    std::int64_t least = kLatest;
    std::int64_t most = kNoTime;
    for (std::size_t i = begin; i < end; ++i) {
      least = std::min(least, ticks[i] == kNoTime ? kLatest : ticks[i]);
      most = std::max(most, ticks[i]);
    }
    const std::scoped_lock lock(mutex);
    range = {std::min(range.first, least), std::max(range.second, most)};
  });
  return range.second == kNoTime ? std::nullopt : std::optional(range);
}

void tick_offsets(const std::int64_t* ticks, std::size_t n, const TickScale& scale, double* out) {
  for_each_run(n, kNanosecondsPerTick, [&](std::size_t begin, std::size_t end) {
    const auto [start, rest, multiplier, divisor] = scale;
    for (std::size_t i = begin; i < end; ++i)
      out[i] = ticks[i] == kNoTime ? NAN : tick_difference(ticks[i], start);
    for (std::size_t i = begin; i < end; ++i) out[i] = (out[i] - rest) * multiplier / divisor;
  });
}

bool ticks_at(const double* offsets, std::size_t n, const TickScale& scale, TickRange ends,
              std::int64_t* out) {
  std::array<double, 2> at_ends;
  tick_offsets(std::array{ends.first, ends.second}.data(), 2, scale, at_ends.data());
  const double per_unit = scale.divisor / scale.multiplier;
  for (std::size_t i = 0; i < n; ++i) {
    const double steps = std::rint(offsets[i] * per_unit);
    if (std::isnan(steps)) {
      out[i] = kNoTime;
    } else if (offsets[i] == at_ends[0] || offsets[i] == at_ends[1]) {
      out[i] = offsets[i] == at_ends[0] ? ends.first : ends.second;
    } else {
      if (std::abs(steps) >= 0x1p64) return false;
      // Unsigned, as a step may be longer than a signed integer holds.
      const auto length = static_cast<std::uint64_t>(std::abs(steps));
      const auto start = static_cast<std::uint64_t>(scale.start);
      out[i] = static_cast<std::int64_t>(steps < 0.0 ? start - length : start + length);
      if (out[i] == kNoTime || (out[i] < scale.start) != (steps < 0.0)) return false;
    }
  }
  return true;
}

}  // namespace fastcurve::core
