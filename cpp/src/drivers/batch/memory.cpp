#include "drivers/batch/memory.hpp"

#include <algorithm>
#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fastcurve::core {

void advise_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kLargePage = std::size_t{1} << 21U;
  if (bytes < 2 * kLargePage) return;
  const std::size_t skipped = kLargePage - reinterpret_cast<std::uintptr_t>(memory) % kLargePage;
  madvise(static_cast<char*>(memory) + skipped, bytes - skipped, MADV_HUGEPAGE);
#endif
}

double* Arena::room(std::size_t most) {
  constexpr std::size_t kLargestGrowth = std::size_t{1} << 21U;
  if (most > left_) {
    const std::size_t size = std::max(most, std::min(total_, kLargestGrowth));
    next_ = chunks_.emplace_back(uninitialised<double>(size)).get();
    total_ += left_ = size;
  }
  return next_;
}

double* Arena::take(std::size_t size) {
  double* run = room(size);
  next_ += size;
  left_ -= size;
  return run;
}

}  // namespace fastcurve::core
