#include "ranks/ranked_rows.hpp"

#include <array>
#include <atomic>
#include <cstring>
#include <utility>

#include "fastcurve/core/cell_index.hpp"
#include "rows/column.hpp"

namespace fastcurve::core {
namespace {

// More buckets make each quicker to sort, but dealing then writes to more cache lines at once.
constexpr std::size_t kMostBuckets = 256;
static_assert(kMostBuckets <= 256, "a row's bucket is kept in a byte");
constexpr std::size_t kRowsPerBucket = 512;
constexpr std::size_t kRowsPerSmallBucket = 8;
constexpr std::size_t kSamplesPerBucket = 12;
// This many rows stay in the second cache level while one bucket of them is split.
constexpr std::size_t kMostUndealt = 16384;

/// Whether most gaps in a sample are not far narrower than evenly spread x would leave them.
bool is_even(const double* x, std::size_t n) {
  constexpr std::size_t kSamples = 32;
  constexpr double kMostCrowding = 8.0;
  std::array<double, kSamples> sample;
  for (std::size_t i = 0; i < kSamples; ++i) sample[i] = x[i * n / kSamples];
  std::sort(sample.begin(), sample.end());
  const auto [lowest, highest] = extent_of(x, n);
  const double narrow = (highest - lowest) / (kMostCrowding * kSamples);
  std::size_t wide = 0;
  for (std::size_t i = 1; i < kSamples; ++i) wide += sample[i] - sample[i - 1] >= narrow ? 1 : 0;
  return 2 * wide >= kSamples;
}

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

/// Calls body(tile) with the rows of the range that count.
template <class Body>
void for_each_checked_tile(const Rows& rows, std::size_t begin, std::size_t end, const Body& body) {
  Points points;
  rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
    body(rows.checked(raw, first_row, points));
  });
}

}  // namespace

RankedRows::RankedRows(const Data& data) {
  const Rows rows(data);
  sorted_ = is_sorted_in_place(data);
  if (sorted_) {
    size_ = rows.size();
    x_ = static_cast<const double*>(data.x.data);
    y_ = static_cast<const double*>(data.y.data);
  } else if (rows.size() > kMostUndealt || !copy_if_even(rows)) {
    deal(rows);
  }
}

// Rows that are spread evenly enough for parts of equal width need only one bucket.
bool RankedRows::copy_if_even(const Rows& rows) {
  const std::size_t n = rows.size();
  storage_.reset(new double[2 * n]);
  double* x = storage_.get();
  std::size_t count = 0;
  for_each_checked_tile(rows, 0, n, [&](const simd::Tile& tile) {
    std::copy_n(tile.x, tile.n, x + count);
    std::copy_n(tile.y, tile.n, x + n + count);
    count += tile.n;
  });
  if (count > kRowsPerBucket && !is_even(x, count)) return false;
  size_ = count;
  std::memmove(column(1), x + n, count * sizeof(double));
  x_ = column(0);
  y_ = column(1);
  starts_ = {0, size_};
  small_starts_.resize(1);
  return true;
}

RankedRows RankedRows::sorted_copy(const Rows& rows) {
  RankedRows ranked;
  ranked.columns_ = rows.data().weighting == Weighting::none ? 2 : 3;
  ranked.deal(rows);
  parallel_for(ranked.small_starts_.size(), threads_for(15.0 * ranked.size_),
               [&](std::size_t bucket) {
                 poll_interrupt();
                 sort_rows(ranked.span(ranked.starts_[bucket], ranked.starts_[bucket + 1]));
               });
  ranked.sorted_ = true;
  return ranked;
}

void RankedRows::deal(const Rows& rows) {
  const CellIndex index = choose_buckets(rows);
  const Chunks chunks(rows.size(), 16);
  const int threads = threads_for(3.0 * rows.size());
  // next[chunk][bucket]: first a count of rows, then where the next of them goes.
  std::vector<std::vector<std::size_t>> next(chunks.count(),
                                             std::vector<std::size_t>(index.cells()));
  // From each chunk's beginning on, the buckets of its rows that count.
  std::vector<std::uint8_t> buckets(rows.size());
  parallel_for(chunks.count(), threads, [&](std::size_t c) {
    std::array<std::uint32_t, Rows::kTileRows> cells;
    std::uint8_t* bucket = buckets.data() + chunks.begin(c);
    for_each_checked_tile(rows, chunks.begin(c), chunks.end(c), [&](const simd::Tile& tile) {
      index.locate(tile.x, tile.n, cells.data());
      bucket = std::copy_n(cells.begin(), tile.n, bucket);
      std::size_t* count = next[c].data();
      for (std::size_t i = 0, n = tile.n; i < n; ++i) ++count[cells[i]];
    });
  });
  for (std::size_t bucket = 0; bucket < index.cells(); ++bucket) {
    starts_.push_back(size_);
    for (auto& chunk : next) size_ += std::exchange(chunk[bucket], size_);
  }
  starts_.push_back(size_);
  small_starts_.resize(index.cells());

  storage_.reset(new double[columns_ * size_]);  // make_unique would spend a pass on zeroing it
  x_ = column(0);
  y_ = column(1);
  parallel_for(chunks.count(), threads, [&](std::size_t c) {
    const std::uint8_t* bucket = buckets.data() + chunks.begin(c);
    for_each_checked_tile(rows, chunks.begin(c), chunks.end(c), [&](const simd::Tile tile) {
      std::size_t* place = next[c].data();
      const std::size_t n = size_;
      double* x = column(0);
      double* y = column(1);
      double* w = column(2);
      for (std::size_t i = 0; i < tile.n; ++i) {
        const std::size_t at = place[bucket[i]]++;
        if (at >= n) continue;  // only if another thread has changed the caller's arrays
        x[at] = tile.x[i];
        y[at] = tile.y[i];
        if (w != nullptr) w[at] = tile.w[i];
      }
      bucket += tile.n;
    });
  });
}

RowSpan RankedRows::span(std::size_t begin, std::size_t end) {
  return RowSpan{column(0), column(1), column(2), size_}.part(begin, end);
}

std::size_t RankedRows::bucket_of(std::size_t rank) const {
  return std::upper_bound(starts_.begin(), starts_.end(), rank) - starts_.begin() - 1;
}

std::pair<std::size_t, std::size_t> RankedRows::small_bucket_of(std::size_t rank,
                                                                std::size_t bucket) const {
  const std::vector<std::size_t>& starts = small_starts_[bucket];
  const std::size_t offset = starts_[bucket];
  const auto next = std::upper_bound(starts.begin(), starts.end(), rank - offset);
  return {offset + next[-1], next != starts.end() ? offset + *next : starts_[bucket + 1]};
}

void RankedRows::settle(const std::vector<std::size_t>& ranks) {
  if (sorted_) return;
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
        small_starts_[bucket] = split_rows(span(begin, end), kRowsPerSmallBucket);
      }
      const auto [first, last] = small_bucket_of(*rank, bucket);
      if (!std::is_sorted(x_ + first, x_ + last)) sort_by_comparing(span(first, last));
      settled = last;
    }
  });
}

std::size_t RankedRows::end_of_run(std::size_t rank) const {
  if (rank + 1 == size_ || x_[rank + 1] != x_[rank]) return rank + 1;
  const std::size_t end = sorted_ ? size_ : small_bucket_of(rank, bucket_of(rank)).second;
  return std::upper_bound(x_ + rank, x_ + end, x_[rank]) - x_;
}

std::vector<std::size_t> RankedRows::cut(std::size_t blocks) {
  std::vector<std::size_t> last_rows(blocks);
  for (std::size_t b = 1; b <= blocks; ++b) {
    last_rows[b - 1] = b * (size_ / blocks) + std::min(b, size_ % blocks) - 1;
  }
  settle(last_rows);
  std::vector<std::size_t> cuts{0};
  for (const std::size_t rank : last_rows) {
    if (rank >= cuts.back()) cuts.push_back(end_of_run(rank));
  }
  return cuts;
}

}  // namespace fastcurve::core
