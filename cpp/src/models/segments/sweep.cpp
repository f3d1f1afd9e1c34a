#include "models/segments/sweep.hpp"

#include <algorithm>
#include <utility>

#include "fastcurve/core/errors.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core::segments {
namespace {

// Bounds the memory at 256 MB, which only ties among very many partitions come near.
constexpr std::size_t kMostStates = std::size_t{1} << 25U;
// The first try allows a cost above the best by this share of a price, and by its rounding.
constexpr double kFirstExcess = 1.0 / 64;
constexpr double kRoundingOfCost = 1e-11;

}  // namespace

// Each window is the end of one block of its length and the start of the next.
Sweep::Sweep(const Series& series, std::size_t min_points, Interval levels)
    : series_(series), min_points_(min_points), levels_(levels) {
  const std::size_t length = min_points - 1;
  if (length == 0) return;
  ahead_.resize(series.size);
  for (std::size_t edge = length + 1; edge <= series.size; edge += length) {
    Run run;
    for (std::size_t i = edge; i-- > edge - length;) ahead_[i - 1] = run = run + series[i];
    run = {};
    for (std::size_t i = edge; i < std::min(edge + length - 1, series.size); ++i) {
      ahead_[i - length] = ahead_[i - length] + (run = run + series[i]);
    }
  }
}

Envelope::Best Sweep::advance(Envelope& envelope, std::size_t start, double cost) const {
  if (start % 1024 == 0) poll_interrupt();
  envelope.offer(start, cost);
  const Envelope::Best best = envelope.add(series_[start]);
  return ahead_.empty() ? best : envelope.best_with(ahead_[start]);
}

std::vector<Envelope::Best> Sweep::costs_before(double price) const {
  std::vector<Envelope::Best> best(series_.size + 1);
  best[0].cost = 0.0;
  Envelope envelope(levels_);
  for (std::size_t start = 0; start + min_points_ <= series_.size; ++start) {
    best[start + min_points_] = advance(envelope, start, best[start].cost + price);
  }
  return best;
}

Starts Sweep::at_price(double price) const {
  const std::vector<Envelope::Best> best = costs_before(price);
  Starts starts{series_.size};
  while (starts.back() > 0) starts.push_back(best[starts.back()].start);
  return {starts.rbegin(), starts.rend()};
}

// One sweep for each level. It keeps only the ends from which the best rest, of any count, stays
// under the ceiling, and those are few. Empty if no partition of this count is under it.
Starts Sweep::within(std::size_t count, double price, const std::vector<Envelope::Best>& after,
                     double ceiling) const {
  struct End {
    std::size_t point;
    std::size_t start;
  };
  const std::size_t n = series_.size;
  std::vector<std::vector<End>> ends{{{0, 0}}};
  std::vector<double> costs{0.0};  // of the last level's ends
  std::size_t states = 0;
  for (std::size_t level = 1; level <= count; ++level) {
    const std::vector<End>& entries = ends.back();
    std::vector<End> found;
    std::vector<double> found_costs;
    Envelope envelope(levels_);
    std::size_t stop = n - (count - level) * min_points_;
    for (std::size_t start = entries[0].point, next = 0; start + min_points_ <= stop; ++start) {
      const bool enters = next < entries.size() && entries[next].point == start;
      const Envelope::Best best =
          advance(envelope, start, enters ? costs[next++] + price : HUGE_VAL);
      const std::size_t end = start + min_points_;
      const double total = best.cost + after[n - end].cost;
      if (total <= ceiling && (level < count || end == n)) {
        found.push_back({end, best.start});
        found_costs.push_back(best.cost);
      }
      // A level that goes on well past here costs no less than with a free jump here.
      if (next == entries.size() && total - price > ceiling && total < HUGE_VAL) {
        stop = std::min(stop, end + min_points_ - 1);
      }
    }
    if (found.empty()) return {};
    states += 2 * found.size();
    if (states > kMostStates) {
      refuse<Undetermined>("too many ways to place ", count,
                           " levels fit about equally well; lower segments or min_points");
    }
    ends.push_back(std::move(found));
    costs = std::move(found_costs);
  }
  Starts starts(count + 1, n);
  for (std::size_t level = count; level > 0; --level) {
    const auto is_before = [](const End& end, std::size_t point) { return end.point < point; };
    starts[level - 1] =
        std::lower_bound(ends[level].begin(), ends[level].end(), starts[level], is_before)->start;
  }
  return starts;
}

Starts Sweep::with_count(std::size_t count, double price) const {
  const std::size_t n = series_.size;
  std::vector<double> y(n);
  std::vector<double> w(n);
  for (std::size_t i = 0; i < n; ++i) {
    y[n - 1 - i] = series_[i].mean;
    w[n - 1 - i] = series_[i].weight;
  }
  const std::vector<Envelope::Best> after =
      Sweep({y.data(), w.data(), n}, min_points_, levels_).costs_before(price);
  const double least = after[n].cost;
  for (double excess = kFirstExcess * price + kRoundingOfCost * least;; excess *= 4.0) {
    Starts starts = within(count, price, after, least + excess);
    if (!starts.empty()) return starts;
  }
}

}  // namespace fastcurve::core::segments
