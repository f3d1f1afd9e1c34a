// Threads for one call. Work is cut up by its size alone and combined in order, so that the bits of
// a result do not depend on the number of threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace fastcurve::core {

/// Runs task(0) to task(tasks - 1) on at most `threads` threads, the caller's among them. If tasks
/// throw, the exception of the first in index order is thrown here.
void parallel_for(std::size_t tasks, int threads, const std::function<void(std::size_t)>& task);

/// How many threads pay for themselves on work that would take one thread about this long.
int threads_for(double nanoseconds);

/// Throws if the call has been interrupted (see set_interrupt_check). Call it at least every few
/// milliseconds in a long loop; it costs a few nanoseconds outside the thread that made the call,
/// and a clock reading on it.
void poll_interrupt();

/// The rows [0, n) cut into at most `most` runs, whose lengths depend on nothing else.
class Chunks {
 public:
  /// Chunks are multiples of this many rows: enough to amortise a task, few enough to balance 1e5.
  static constexpr std::size_t kGrain = 8192;
  /// Bounds the memory of per-chunk results at any n. More threads would only queue for memory.
  static constexpr std::size_t kMost = 64;

  explicit Chunks(std::size_t n, std::size_t most = kMost)
      : n_(n), length_(kGrain * (n / (kGrain * most) + 1)) {}

  std::size_t count() const { return (n_ + length_ - 1) / length_; }
  std::size_t begin(std::size_t chunk) const { return chunk * length_; }
  std::size_t end(std::size_t chunk) const { return std::min(n_, (chunk + 1) * length_); }

 private:
  std::size_t n_;
  std::size_t length_;
};

/// Runs body(begin, end) over [0, n) in short runs and any order: for work with a result per row.
void for_each_run(std::size_t n, double nanoseconds_per_row,
                  const std::function<void(std::size_t, std::size_t)>& body);

}  // namespace fastcurve::core
