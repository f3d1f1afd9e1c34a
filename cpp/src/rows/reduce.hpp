// The one way to add up rows on threads, with the same bits on any number of them.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "runtime/parallel.hpp"

namespace fastcurve::core {

/// The results of of_range(begin, end) over at most `most` chunks of the rows [0, n), each merged
/// into the first, in order, by merge(total, part). That may be a member function.
template <class OfRange, class Merge>
auto reduce(std::size_t n, double nanoseconds_per_row, const OfRange& of_range, const Merge& merge,
            std::size_t most = Chunks::kMost) {
  const Chunks chunks(n, most);
  if (chunks.count() <= 1) return of_range(std::size_t{0}, n);
  std::vector<decltype(of_range(n, n))> parts(chunks.count());
  parallel_for(chunks.count(), threads_for(nanoseconds_per_row * static_cast<double>(n)),
               [&](std::size_t c) { parts[c] = of_range(chunks.begin(c), chunks.end(c)); });
  for (std::size_t c = 1; c < parts.size(); ++c) std::invoke(merge, parts[0], parts[c]);
  return std::move(parts[0]);
}

}  // namespace fastcurve::core
