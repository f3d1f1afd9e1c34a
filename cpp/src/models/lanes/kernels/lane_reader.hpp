// Reads a Panel a row at a time, with one series in each lane.
#pragma once

#include "models/lanes/panel.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

/// Skips up to kLanes doubles.
inline void* aligned_for_vectors(double* memory) {
  return memory + (kLanes - reinterpret_cast<std::size_t>(memory) % sizeof(Vec) / sizeof(double));
}

template <class Number>
FASTCURVE_INLINE Vec load_as_doubles(const Number* from) {
  double values[kLanes];
  for (int l = 0; l < kLanes; ++l) values[l] = from[l];
  return load(values);
}

/// Over `count` series from `first` on. Spare lanes repeat the last one.
class LaneReader {
 public:
  LaneReader(const Panel& panel, std::size_t first, int count)
      : doubles_(panel.data),
        floats_(panel.floats),
        start_(static_cast<std::ptrdiff_t>(first) * panel.series_step),
        row_step_(panel.row_step),
        adjacent_(panel.series_step == 1 && count == kLanes),
        same_(panel.series_step == 0) {
    for (int l = 0; l < kLanes; ++l) offsets_[l] = (l < count ? l : count - 1) * panel.series_step;
    const bool across = panel.series_step == 1;
    ahead_ = across ? kSeriesAhead : panel.series_step * 2 * kLanes;
    sweep_ = across || row_step_ != 1 ? row_step_ : kLanes;
  }

  FASTCURVE_INLINE Vec operator[](std::size_t row) const {
    const std::ptrdiff_t at = start_ + static_cast<std::ptrdiff_t>(row) * row_step_;
    return floats_ != nullptr ? fetch(floats_ + at) : fetch(doubles_ + at);
  }

  /// Each lane's entry in a row of its own.
  FASTCURVE_INLINE Vec pick(Vec rows) const {
    double values[kLanes];
    for (int l = 0; l < kLanes; ++l) {
      const std::ptrdiff_t at =
          start_ + static_cast<std::ptrdiff_t>(lane(rows, l)) * row_step_ + offsets_[l];
      values[l] = floats_ != nullptr ? floats_[at] : doubles_[at];
    }
    return load(values);
  }

  /// Called for every row, it asks for the memory of series that come soon. The hardware cannot
  /// follow as many streams as there are rows.
  FASTCURVE_INLINE void prefetch(std::size_t row) const { prefetch(row, ahead_); }
  FASTCURVE_INLINE void prefetch(std::size_t row, std::ptrdiff_t ahead) const {
    const std::ptrdiff_t at = start_ + ahead + static_cast<std::ptrdiff_t>(row) * sweep_;
    floats_ != nullptr ? prefetch_at(floats_, at) : prefetch_at(doubles_, at);
  }

 private:
  static constexpr std::ptrdiff_t kSeriesAhead = 24;

  template <class Number>
  FASTCURVE_INLINE Vec fetch(const Number* at) const {
#if FASTCURVE_LANES > 1
    if (adjacent_) return load_as_doubles(at);
    if (same_) return splat(*at);
    Vec v{};
    for (int l = 0; l < kLanes; ++l) v[l] = at[offsets_[l]];
    return v;
#else
    return *at;
#endif
  }

  const double* doubles_;
  const float* floats_;
  std::ptrdiff_t start_;
  std::ptrdiff_t row_step_;
  bool adjacent_;
  bool same_;
  std::ptrdiff_t offsets_[kLanes];
  std::ptrdiff_t ahead_;
  std::ptrdiff_t sweep_;
};

}  // namespace
}  // namespace fastcurve::simd
