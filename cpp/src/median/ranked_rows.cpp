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
constexpr std::size_t kRowsPerBucket = 1024;
constexpr std::size_t kSamplesPerBucket = 8;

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

/// A counting sort on the position of x within its range leaves only tiny runs to compare.
void sort_by_x(double* x, double* y, std::size_t n) {
  if (std::is_sorted(x, x + n)) return;
  double lowest = x[0];
  double highest = x[0];
  for (std::size_t i = 0; i < n; ++i) {
    lowest = std::min(lowest, x[i]);
    highest = std::max(highest, x[i]);
  }
  const auto last = static_cast<double>(n - 1);
  const double per_unit = last / (highest - lowest);
  const auto slot = [&](double value) {
    const double position = (value - lowest) * per_unit;
    return static_cast<std::ptrdiff_t>(position > 0.0 ? std::min(position, last) : 0.0);
  };
  std::vector<std::size_t> next(n + 1);
  for (std::size_t i = 0; i < n; ++i) ++next[slot(x[i]) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<std::pair<double, double>> pairs(n);
  for (std::size_t i = 0; i < n; ++i) pairs[next[slot(x[i])]++] = {x[i], y[i]};
  const auto by_x = [](const auto& a, const auto& b) { return a.first < b.first; };
  for (std::size_t s = 0, begin = 0; s < n; begin = next[s++]) {
    if (next[s] - begin > 1) std::sort(pairs.begin() + begin, pairs.begin() + next[s], by_x);
  }
  for (std::size_t i = 0; i < n; ++i) std::tie(x[i], y[i]) = pairs[i];
}

}  // namespace

RankedRows::RankedRows(const Data& data) {
  const Rows rows(data);
  if (is_sorted_in_place(data)) {
    size_ = rows.size();
    x_ = static_cast<const double*>(data.x.data);
    y_ = static_cast<const double*>(data.y.data);
    starts_ = {0, size_};
    sorted_ = {true};
  } else {
    deal(rows);
  }
}

void RankedRows::deal(const Rows& rows) {
  const CellIndex index = choose_buckets(rows);
  const Chunks chunks(rows.size(), 16);
  const int threads = threads_for(3.0 * rows.size());
  // next[chunk][bucket]: first a count of rows, then where the next of them goes.
  std::vector<std::vector<std::size_t>> next(chunks.count(), std::vector<std::size_t>(index.cells()));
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
  sorted_.resize(index.cells());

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

void RankedRows::settle(const std::vector<std::size_t>& ranks) {
  std::vector<std::size_t> buckets;
  std::size_t rows = 0;
  for (const std::size_t rank : ranks) {
    const std::size_t bucket = bucket_of(rank);
    if (sorted_[bucket]) continue;
    sorted_[bucket] = true;
    buckets.push_back(bucket);
    rows += starts_[bucket + 1] - starts_[bucket];
  }
  parallel_for(buckets.size(), threads_for(15.0 * rows), [&](std::size_t i) {
    poll_interrupt();
    double* x = storage_.get() + starts_[buckets[i]];
    sort_by_x(x, x + size_, starts_[buckets[i] + 1] - starts_[buckets[i]]);
  });
}

std::size_t RankedRows::end_of_run(std::size_t rank) const {
  if (rank + 1 == size_ || x_[rank + 1] != x_[rank]) return rank + 1;
  return std::upper_bound(x_ + rank, x_ + starts_[bucket_of(rank) + 1], x_[rank]) - x_;
}

}  // namespace fastcurve::core
