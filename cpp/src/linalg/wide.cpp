#include "linalg/wide.hpp"

namespace fastcurve::core {

void Wide::change_block() {
  if (hi_ == 0.0 || !std::isfinite(hi_)) {
    block_ = 0;
    return;
  }
  for (; std::abs(hi_) >= 0x1p128; ++block_) {
    hi_ *= 0x1p-256;
    lo_ *= 0x1p-256;
  }
  for (; std::abs(hi_) < 0x1p-128; --block_) {
    hi_ *= 0x1p256;
    lo_ *= 0x1p256;
  }
}

Wide Wide::add_unaligned(const Wide& a, const Wide& b) {
  if (a.hi_ == 0.0 || !std::isfinite(b.hi_)) return b;
  if (b.hi_ == 0.0 || !std::isfinite(a.hi_)) return a;
  const Wide& large = a.block_ > b.block_ ? a : b;
  const Wide& small = a.block_ > b.block_ ? b : a;
  if (large.block_ - small.block_ > 1) return large;
  CompensatedSum sum{large.hi_, large.lo_};
  sum.add({small.hi_ * 0x1p-256, small.lo_ * 0x1p-256});
  return renormalised(sum.hi, sum.lo, large.block_);
}

}  // namespace fastcurve::core
