#include "models/segments/partition.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "models/segments/sweep.hpp"
#include "ranks/sort_rows.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core::segments {
namespace {

// A block has this many times log n points: noise then seldom gains a jump's price within one.
constexpr double kBlockPerLog = 2.5;
// A side of a block that is lighter than this share of it is lost in the sums.
constexpr double kLeastSideShare = 1e-9;
// With more of the blocks open, further rounds would cost more than opening all.
constexpr double kMostOpenShare = 0.4;
// Until some price gives enough levels, each try is this many times lower.
constexpr double kPriceStep = 8.0;

/// The most RSS that one jump saves on these points, whose sum is `all`.
double best_gain(const Series& series, std::size_t begin, std::size_t end, const Run& all) {
  double weight = 0.0;
  double sum = 0.0;
  double gain = 0.0;
  for (std::size_t i = begin; i + 1 < end; ++i) {
    const Run point = series[i];
    weight += point.weight;
    sum += point.weight * (point.mean - all.mean);
    gain = std::max(gain, sum * sum / std::max(weight * (all.weight - weight), kLeastSpread));
  }
  const double least = kLeastSideShare * all.weight;
  if (least * least < kLeastSpread || series[begin].weight < least ||
      series[end - 1].weight < least)
    return all.rss;
  return std::min(all.rss, gain * all.weight);
}

/// Of w term(y).
template <class Term>
double weighted_sum(const Series& series, std::size_t begin, std::size_t end, const Term& term) {
  const double* y = series.y;
  const double* w = series.w;
  if (w == nullptr) return sum_over(begin, end, [&](std::size_t i) { return term(y[i]); });
  return sum_over(begin, end, [&](std::size_t i) { return w[i] * term(y[i]); });
}

}  // namespace

Run Series::mean(std::size_t begin, std::size_t end) const {
  // About the heaviest point, so that equal y leave exactly no residual.
  const double centre = y[w != nullptr ? std::max_element(w + begin, w + end) - w : begin];
  Run run{static_cast<double>(end - begin)};
  if (w != nullptr) run.weight = sum_over(begin, end, [&](std::size_t i) { return w[i]; });
  run.mean =
      centre + weighted_sum(*this, begin, end, [=](double at) { return at - centre; }) / run.weight;
  return run;
}

Run Series::range(std::size_t begin, std::size_t end) const {
  Run run = mean(begin, end);
  run.rss =
      weighted_sum(*this, begin, end, [&](double at) { return (at - run.mean) * (at - run.mean); });
  return run;
}

Partitions::Partitions(const Series& series, std::size_t min_points, double rss_floor)
    : series_(series),
      min_points_(min_points),
      rss_floor_(std::max(rss_floor, std::numeric_limits<double>::min())),
      levels_(extent_of(series.y, series.size)),
      block_size_(2 + static_cast<std::size_t>(kBlockPerLog * std::log(series.size))),
      blocks_((series.size + block_size_ - 1) / block_size_) {
  levels_ = {levels_.lower - 1.0, levels_.upper + 1.0};
  for_each_run(blocks_.size(), 3.0 * block_size_, [&](std::size_t first, std::size_t last) {
    for (std::size_t b = first; b < last; ++b) {
      const std::size_t end = std::min(series.size, (b + 1) * block_size_);
      const Run run = series.range(b * block_size_, end);
      blocks_[b] = {run, best_gain(series, b * block_size_, end, run)};
    }
  });
}

double Partitions::rss_of(const Starts& starts) const {
  double rss = 0.0;
  for (std::size_t j = 1; j < starts.size(); ++j) {
    rss += series_.range(starts[j - 1], starts[j]).rss;
  }
  return rss;
}

// A closed block is either within one level, or cut out for the least that it could cost with a
// jump inside. That bounds every partition from below, so a best one that cuts out no block is the
// best of all. Until then, the blocks that it cuts out are opened into single points.
Starts Partitions::on_blocks(double price) const {
  struct Stop {
    std::size_t point;  // all before it are done
    std::size_t from;   // the stop at which the last level, or the one before the cut, started
    bool is_cut;
  };
  std::vector<char> is_open(blocks_.size());
  for (std::size_t b = 0; b < blocks_.size(); ++b) is_open[b] = blocks_[b].gain > price ? 1 : 0;
  std::vector<Stop> stops;
  for (std::size_t radius = 1;; radius *= 3) {
    const auto open = static_cast<double>(std::count(is_open.begin(), is_open.end(), 1));
    if (open > kMostOpenShare * static_cast<double>(is_open.size())) {
      std::fill(is_open.begin(), is_open.end(), 1);
    }
    Envelope envelope(levels_);
    stops.assign(1, {0, 0, false});
    Envelope::Best ended;  // with a level that ends at the last stop
    double entry = 0.0;    // with the price of one that starts there
    const auto advance = [&](std::size_t end, const Run& run, double cut) {
      const std::size_t last = stops.size() - 1;
      const Envelope::Best before = ended.cost <= entry ? ended : Envelope::Best{entry, last};
      envelope.offer(last, entry);
      ended = envelope.add(run);
      entry = ended.cost + (end < series_.size ? price : 0.0);
      const bool is_cut = before.cost + cut < entry;
      if (is_cut) entry = before.cost + cut;
      stops.push_back({end, is_cut ? before.start : ended.start, is_cut});
    };
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      if (b % 64 == 0) poll_interrupt();
      const std::size_t end = std::min(series_.size, (b + 1) * block_size_);
      const auto& [run, gain] = blocks_[b];
      if (is_open[b] == 0) {
        advance(end, run, price + std::min(run.rss - gain, price));
        continue;
      }
      for (std::size_t i = b * block_size_; i < end; ++i) advance(i + 1, series_[i], HUGE_VAL);
    }

    Starts starts{series_.size};
    bool is_exact = true;
    for (std::size_t at = stops.size() - 1; at > 0; at = stops[at].from) {
      starts.push_back(stops[stops[at].from].point);
      if (!stops[at].is_cut) continue;
      is_exact = false;
      const std::size_t b = (stops[at].point - 1) / block_size_;
      std::fill(is_open.begin() + (b - std::min(b, radius)),
                is_open.begin() + std::min(blocks_.size(), b + radius + 1), 1);
    }
    if (is_exact) return {starts.rbegin(), starts.rend()};
  }
}

Starts Partitions::at_price(double price) const {
  price = std::max(price, rss_floor_);
  Starts starts = on_blocks(price);
  const auto is_short = [&](std::size_t a, std::size_t b) { return b - a < min_points_; };
  if (std::adjacent_find(starts.begin(), starts.end(), is_short) == starts.end()) return starts;
  return Sweep(series_, min_points_, levels_).at_price(price);
}

// The least RSS against the count has a convex hull, whose corners are the best at some price.
Partitions::Bracket Partitions::bracket(std::size_t count) const {
  Bracket found{{0, series_.size}, series_.range(0, series_.size).rss, 0.0};
  found.price = found.fewer_rss / static_cast<double>(count);
  std::size_t more = 0;
  double more_rss = 0.0;
  while (found.fewer.size() - 1 < count && found.fewer_rss > rss_floor_) {
    found.price = more == 0 ? found.price / kPriceStep
                            : (found.fewer_rss - more_rss) / (more - (found.fewer.size() - 1));
    Starts starts = at_price(found.price);
    const std::size_t levels = starts.size() - 1;
    if (more != 0 && (levels >= more || starts.size() <= found.fewer.size())) break;
    const double rss = rss_of(starts);
    if (levels > count) {
      more = levels;
      more_rss = rss;
    } else {
      found = {std::move(starts), rss, found.price};
    }
    if (found.price <= rss_floor_) break;
  }
  return found;
}

Starts Partitions::with_at_most(std::size_t count) const { return bracket(count).fewer; }

Starts Partitions::with_count(std::size_t count) const {
  auto [starts, rss, price] = bracket(count);
  if (starts.size() - 1 == count) return starts;
  if (rss <= rss_floor_) {
    // Levels to spare on exact data can go anywhere.
    Starts split;
    std::size_t spare = count - (starts.size() - 1);
    for (std::size_t j = 0; j + 1 < starts.size(); ++j) {
      split.push_back(starts[j]);
      for (; spare > 0 && split.back() + 2 * min_points_ <= starts[j + 1]; --spare) {
        split.push_back(split.back() + min_points_);
      }
    }
    split.push_back(series_.size);
    if (spare == 0) return split;
  }
  return Sweep(series_, min_points_, levels_).with_count(count, std::max(price, rss_floor_));
}

}  // namespace fastcurve::core::segments
