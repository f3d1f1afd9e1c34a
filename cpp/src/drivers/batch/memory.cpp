#include "drivers/batch/memory.hpp"

#include <algorithm>
#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fastcurve::core {

namespace {

constexpr std::size_t kLargePage = std::size_t{1} << 21U;

}  // namespace

std::shared_ptr<void> allocate(std::size_t bytes) {
  const std::size_t slack = bytes < kLargePage ? 0 : kLargePage;
  const std::shared_ptr<char[]> memory(new char[bytes + slack]);
  if (slack == 0) return {memory, memory.get()};
  char* start = memory.get() + (slack - reinterpret_cast<std::uintptr_t>(memory.get()) % slack);
#ifdef MADV_HUGEPAGE
  madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return {memory, start};
}

// Chunks double until they are worth large pages. Those are then long enough that little is left
// unused at their ends.
double* Arena::room(std::size_t most) {
  constexpr std::size_t kLargeChunk = kLargePage / sizeof(double);
  if (most > left_) {
    const std::size_t size =
        2 * total_ < kLargeChunk ? std::max(most, total_) : 8 * std::max(most, kLargeChunk);
    next_ = chunks_.emplace_back(uninitialised<double>(size)).get();
    total_ += left_ = size;
  }
  return next_;
}

Arena& Arenas::borrow() {
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return all_.emplace_back();
  Arena& arena = *idle_.back();
  idle_.pop_back();
  return arena;
}

void Arenas::give_back(Arena& arena) {
  const std::scoped_lock lock(mutex_);
  idle_.push_back(&arena);
}

double* Arena::take(std::size_t size) {
  double* run = room(size);
  next_ += size;
  left_ -= size;
  return run;
}

}  // namespace fastcurve::core
