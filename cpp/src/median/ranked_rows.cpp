#include "median/ranked_rows.hpp"

#include <array>
#include <atomic>
#include <numeric>
#include <tuple>
#include <utility>

#include "fastcurve/core/cell_index.hpp"
#include "input/column.hpp"

namespace fastcurve::core {
namespace {

// More buckets make each quicker to sort, but dealing then writes to more cache lines at once.
constexpr std::size_t kMostBuckets = 256;
constexpr std::size_t kRowsPerBucket = 2048;
constexpr std::size_t kRowsPerSmallBucket = 8;
constexpr std::size_t kSamplesPerBucket = 12;

bool is_sorted_in_place(const Data& data) {
  if (!is_plain(data.x) || !is_plain(data.y) || data.weighting != Weighting::none ||
      data.mask.data != nullptr) {
    return false;
  }
  const auto* x = static_cast<const double*>(data.x.data);
  const auto* y = static_cast<const double*>(data.y.data);
  const auto check = simd::kernels().ascending_and_finite;
  if (!check(x, y, std::min<std::size_t>(data.x.size, 64))) return false;
  std::atomic<bool> sorted{true};
  for_each_run(data.x.size, 0.4, [&](std::size_t begin, std::size_t end) {
    begin -= begin > 0 ? 1 : 0;
    if (sorted && !check(x + begin, y + begin, end - begin)) sorted = false;
  });
  return sorted;
}

/// Breaks at the quantiles of a sample.
CellIndex choose_buckets(const Rows& rows) {
  const std::size_t buckets = std::min(kMostBuckets, rows.size() / kRowsPerBucket);
  std::vector<double> x = rows.sample(buckets * kSamplesPerBucket).x;
  std::sort(x.begin(), x.end());
  std::vector<double> breaks;
  for (std::size_t i = kSamplesPerBucket; i < x.size(); i += kSamplesPerBucket) {
    if (breaks.empty() || x[i] > breaks.back()) breaks.push_back(x[i]);
  }
  return CellIndex(std::move(breaks));
}

/// Calls body(bucket, x, y) for each row of the range that counts.
template <class Body>
void for_each_row(const Rows& rows, std::size_t begin, std::size_t end, const CellIndex& index,
                  const Body& body) {
  Points points;
  std::array<std::uint32_t, Rows::kTileRows> buckets;
  rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
    const simd::Tile tile = rows.checked(raw, first_row, points);
    index.locate(tile.x, tile.n, buckets.data());
    for (std::size_t i = 0; i < tile.n; ++i) body(buckets[i], tile.x[i], tile.y[i]);
  });
}

void sort_by_x(double* x, double* y, std::size_t n) {
  std::vector<std::pair<double, double>> pairs(n);
  for (std::size_t i = 0; i < n; ++i) pairs[i] = {x[i], y[i]};
  std::sort(pairs.begin(), pairs.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  for (std::size_t i = 0; i < n; ++i) std::tie(x[i], y[i]) = pairs[i];
}

/// A counting sort into small buckets of equal width. Returns where each starts, plus `offset`.
std::vector<std::size_t> split_by_x(double* x, double* y, std::size_t n, std::size_t offset) {
  std::vector<double> copy(x, x + n);
  copy.insert(copy.end(), y, y + n);
  double lowest = x[0];
  double highest = x[0];
  for (std::size_t i = 0; i < n; ++i) {
    lowest = std::min(lowest, x[i]);
    highest = std::max(highest, x[i]);
  }
  std::vector<std::size_t> starts(n / kRowsPerSmallBucket + 1);
  const auto last = static_cast<double>(starts.size() - 1);
  const double per_unit = last / (highest - lowest);
  std::vector<std::int32_t> bucket(n);
  for (std::size_t i = 0; i < n; ++i) {
    const double position = (x[i] - lowest) * per_unit;
    const double from_zero = position > 0.0 ? position : 0.0;
    bucket[i] = static_cast<std::int32_t>(from_zero < last ? from_zero : last);
  }
  for (std::size_t i = 0; i < n; ++i) ++starts[bucket[i]];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t at = --starts[bucket[i]];
    x[at] = copy[i];
    y[at] = copy[n + i];
  }
  for (std::size_t& start : starts) start += offset;
  return starts;
}

}  // namespace

RankedRows::RankedRows(const Data& data) {
  const Rows rows(data);
  if (is_sorted_in_place(data)) {
    size_ = rows.size();
    x_ = static_cast<const double*>(data.x.data);
    y_ = static_cast<const double*>(data.y.data);
  } else {
    deal(rows);
  }
}

void RankedRows::deal(const Rows& rows) {
  const CellIndex index = choose_buckets(rows);
  const Chunks chunks(rows.size(), 16);
  const int threads = threads_for(3.0 * rows.size());
  // next[chunk][bucket]: first a count of rows, then where the next of them goes.
  std::vector<std::vector<std::size_t>> next(chunks.count(),
                                             std::vector<std::size_t>(index.cells()));
  parallel_for(chunks.count(), threads, [&](std::size_t c) {
    std::size_t* count = next[c].data();
    for_each_row(rows, chunks.begin(c), chunks.end(c), index,
                 [count](std::uint32_t bucket, double, double) { ++count[bucket]; });
  });
  for (std::size_t bucket = 0; bucket < index.cells(); ++bucket) {
    starts_.push_back(size_);
    for (auto& chunk : next) size_ += std::exchange(chunk[bucket], size_);
  }
  starts_.push_back(size_);
  small_starts_.resize(index.cells());

  storage_.reset(new double[2 * size_]);  // make_unique would spend a pass on zeroing it
  double* x = storage_.get();
  double* y = x + size_;
  parallel_for(chunks.count(), threads, [&](std::size_t c) {
    std::size_t* place = next[c].data();
    // The bound holds unless another thread changes the caller's arrays between the two passes.
    for_each_row(rows, chunks.begin(c), chunks.end(c), index,
                 [=, n = size_](std::uint32_t bucket, double x_value, double y_value) {
                   const std::size_t at = place[bucket]++;
                   if (at >= n) return;
                   x[at] = x_value;
                   y[at] = y_value;
                 });
  });
  x_ = x;
  y_ = y;
}

std::size_t RankedRows::bucket_of(std::size_t rank) const {
  return std::upper_bound(starts_.begin(), starts_.end(), rank) - starts_.begin() - 1;
}

std::pair<std::size_t, std::size_t> RankedRows::small_bucket_of(std::size_t rank,
                                                                std::size_t bucket) const {
  const std::vector<std::size_t>& starts = small_starts_[bucket];
  const auto next = std::upper_bound(starts.begin(), starts.end(), rank);
  return {next[-1], next != starts.end() ? *next : starts_[bucket + 1]};
}

void RankedRows::settle(const std::vector<std::size_t>& ranks) {
  if (!storage_) return;
  double* x = storage_.get();
  double* y = x + size_;
  const double share =
      std::min(1.0, static_cast<double>(ranks.size()) / static_cast<double>(small_starts_.size()));
  parallel_for(small_starts_.size(), threads_for(4.0 * share * size_), [&](std::size_t bucket) {
    const std::size_t begin = starts_[bucket];
    const std::size_t end = starts_[bucket + 1];
    std::size_t settled = begin;
    for (auto rank = std::lower_bound(ranks.begin(), ranks.end(), begin);
         rank != ranks.end() && *rank < end; ++rank) {
      if (*rank < settled) continue;
      if (small_starts_[bucket].empty()) {
        poll_interrupt();
        small_starts_[bucket] = split_by_x(x + begin, y + begin, end - begin, begin);
      }
      const auto [first, last] = small_bucket_of(*rank, bucket);
      if (!std::is_sorted(x + first, x + last)) sort_by_x(x + first, y + first, last - first);
      settled = last;
    }
  });
}

std::size_t RankedRows::end_of_run(std::size_t rank) const {
  if (rank + 1 == size_ || x_[rank + 1] != x_[rank]) return rank + 1;
  const std::size_t end = storage_ ? small_bucket_of(rank, bucket_of(rank)).second : size_;
  return std::upper_bound(x_ + rank, x_ + end, x_[rank]) - x_;
}

}  // namespace fastcurve::core
