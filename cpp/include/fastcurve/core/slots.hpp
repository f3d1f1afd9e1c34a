// Slots of equal width: the first step of every lookup, histogram and sort by x.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core {

/// The slot never decreases with x, also where the arithmetic rounds or overflows, and that is all
/// that its users may rely on. An x beyond the range goes to the nearer end, and NaN to slot 0.
class Slots {
 public:
  /// From 1 to 2^31 slots. The range may be a single point.
  Slots(Interval range, std::size_t count)
      : start_(range.lower),
        last_(static_cast<double>(count - 1)),
        per_unit_(last_ / (range.upper - range.lower)) {}

  std::size_t size() const { return static_cast<std::size_t>(last_) + 1; }

  std::uint32_t operator()(double x) const {
    const double position = (x - start_) * per_unit_;
    const double from_zero = position > 0.0 ? position : 0.0;
    // Through a signed type, which every vector unit converts to.
    return static_cast<std::int32_t>(from_zero < last_ ? from_zero : last_);
  }

  void operator()(const double* x, std::size_t n, std::uint32_t* slot) const;

 private:
  double start_;
  double last_;
  double per_unit_;
};

}  // namespace fastcurve::core
