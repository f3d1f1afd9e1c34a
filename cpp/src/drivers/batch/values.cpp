// The curves of a batch.
#include <algorithm>
#include <cmath>

#include "drivers/batch/contents.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

constexpr std::size_t kCurvesPerRun = 256;
constexpr double kNanosecondsPerValue = 0.5;
constexpr double kNanosecondsPerCurve = 5.0;
constexpr double kNanosecondsPerOwnRow = 10.0;
// Few, because two threads that reach the same fresh page of the result both wait for its clearing.
constexpr std::size_t kRunsPerThread = 4;

/// out: (count, n), for the series from `first` on.
void evaluate_run(const BatchContents& batch, std::size_t first, std::size_t count, const double* x,
                  std::size_t n, double* out) {
  if (batch.accelerator) batch.accelerator->evaluate(first, count, x, n, out);
  for (std::size_t series = first; series < first + count; ++series, out += n) {
    if (batch.accelerator && batch.accelerator->has_fit(series)) continue;
    const auto* member = batch.member(series);
    if (member != nullptr && member->fit) {
      member->fit->curve()->evaluate_tile(x, n, out);
    } else {
      std::fill_n(out, n, NAN);
    }
  }
}

}  // namespace

void for_each_value_run(
    std::size_t count, std::size_t n,
    const std::function<void(std::size_t, std::size_t, std::size_t, std::size_t)>& body) {
  const std::size_t size = count * n;
  const int threads = threads_for(kNanosecondsPerValue * static_cast<double>(size) +
                                  kNanosecondsPerCurve * static_cast<double>(count));
  const std::size_t runs = threads > 1 ? kRunsPerThread * threads : 1;
  parallel_for(runs, threads, [&](std::size_t run) {
    for (std::size_t at = size * run / runs, end = size * (run + 1) / runs; at < end;) {
      poll_interrupt();
      const std::size_t length = std::min({end - at, n - at % n, Chunks::kGrain});
      const std::size_t curves = length == n ? std::min((end - at) / n, kCurvesPerRun) : 1;
      body(at / n, curves, at % n, length);
      at += curves * length;
    }
  });
}

void Batch::evaluate(const double* x, std::size_t n, double* out) const {
  for_each_value_run(size(), n, [&](auto first, auto count, auto start, auto length) {
    evaluate_run(*contents_, first, count, x + start, length, out + first * n + start);
  });
}

void Batch::evaluate_rows(const std::int64_t* series, const double* x, std::size_t n,
                          double* out) const {
  for_each_run(n, kNanosecondsPerOwnRow, [&](std::size_t begin, std::size_t end) {
    for (std::size_t stop = begin; begin < end; begin = stop) {
      while (stop < end && series[stop] == series[begin]) ++stop;
      if (const auto own = static_cast<std::size_t>(series[begin]); own < size()) {
        evaluate_run(*contents_, own, 1, x + begin, stop - begin, out + begin);
      } else {
        std::fill(out + begin, out + stop, NAN);
      }
    }
  });
}

}  // namespace fastcurve::core
