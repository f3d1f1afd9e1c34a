#include "fastcurve/core/block_medians.hpp"

#include "ranks/ranked_rows.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core {

BlockMedians block_medians(const Data& data,
                           const std::function<std::size_t(std::size_t)>& blocks) {
  RankedRows ranked(data);
  const std::size_t n = ranked.size();
  if (n == 0) refuse_no_rows(data);
  const std::vector<std::size_t> cuts = ranked.cut(std::clamp<std::size_t>(blocks(n), 1, n));
  const std::size_t count = cuts.size() - 1;

  std::vector<std::size_t> middles{0};  // rank 0, then the two middle ranks of each block
  for (std::size_t b = 0; b < count; ++b) {
    middles.push_back((cuts[b] + cuts[b + 1] - 1) / 2);
    middles.push_back((cuts[b] + cuts[b + 1]) / 2);
  }
  ranked.settle(middles);

  const double* x = ranked.x();
  BlockMedians medians{std::vector<double>(count), std::vector<double>(count), {x[0], x[n - 1]}};
  const std::size_t tasks = std::min(count, Chunks::kMost);
  parallel_for(tasks, threads_for(2.0 * n), [&](std::size_t task) {
    poll_interrupt();
    const std::size_t first = task * count / tasks;
    const std::size_t last = (task + 1) * count / tasks;
    std::size_t longest = 0;
    for (std::size_t b = first; b < last; ++b) longest = std::max(longest, cuts[b + 1] - cuts[b]);
    const std::unique_ptr<double[]> scratch(new double[longest]);
    for (std::size_t b = first; b < last; ++b) {
      medians.x[b] = midpoint(x[middles[2 * b + 1]], x[middles[2 * b + 2]]);
      medians.y[b] = median(ranked.y() + cuts[b], cuts[b + 1] - cuts[b], scratch.get());
    }
  });
  return medians;
}

}  // namespace fastcurve::core
