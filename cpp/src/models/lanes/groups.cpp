// Batches whose series are the rows that share a label.
#include <algorithm>
#include <array>
#include <utility>

#include "models/lanes/solver.hpp"
#include "rows/column.hpp"
#include "rows/rows.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

constexpr double kSortNanosecondsPerRow = 3.0;
// A block's groups are padded to the longest, up to this many points in all,
constexpr std::size_t kPaddedPoints = 8192;
// but there is always room for a vector of them.
constexpr std::size_t kLeastBlockSeries = simd::kMaxLanes;

/// Copies the rows of some groups into columns of doubles.
class GroupReader {
 public:
  GroupReader(const Data& data, const Groups& groups) : data_(data), groups_(groups) {}

  std::size_t length(std::size_t group) const {
    return groups_.starts[group + 1] - groups_.starts[group];
  }

  /// The groups [begin, end), of which the longest has `rows`.
  Block block(std::size_t begin, std::size_t end, std::size_t rows) {
    lengths_.clear();
    for (std::size_t g = begin; g < end; ++g) lengths_.push_back(static_cast<double>(length(g)));
    const auto panel = [&](const Column& column, std::vector<double>& buffer) {
      if (column.data == nullptr) return simd::Panel{};
      buffer.resize(std::max(buffer.size(), (end - begin) * rows));
      for (std::size_t g = begin; g < end; ++g) copy(column, g, buffer.data() + (g - begin) * rows);
      return simd::Panel{buffer.data(), 1, static_cast<std::ptrdiff_t>(rows), nullptr};
    };
    return {begin,
            1,
            end - begin,
            rows,
            lengths_.data(),
            false,
            data_.omit_nan,
            panel(data_.x, buffers_[0]),
            panel(data_.y, buffers_[1]),
            panel(data_.weighting != Weighting::none ? data_.w : Column(), buffers_[2]),
            panel(data_.mask, buffers_[3])};
  }

  /// Valid until the next call of either function.
  Data series(std::size_t group) {
    const Block one = block(group, group + 1, length(group));
    Data data = data_;
    data.x = {one.x.data, one.rows};
    data.y = {one.y.data, one.rows};
    data.w = {one.w.data, one.rows};
    data.mask = {one.mask.data, one.rows};
    return data;
  }

 private:
  void copy(const Column& column, std::size_t group, double* to) const {
    const std::size_t n = length(group);
    for (std::size_t done = 0; done < n; done += Chunks::kGrain) {
      if (done > 0) poll_interrupt();
      const std::size_t at = groups_.starts[group] + done;
      const std::size_t count = std::min(Chunks::kGrain, n - done);
      if (groups_.order) {
        gather(column, &groups_.order[at], count, to + done);
      } else if (const double* from = read(column, at, count, to + done); from != to + done) {
        std::copy_n(from, count, to + done);
      }
    }
  }

  const Data& data_;
  const Groups& groups_;
  std::vector<double> lengths_;
  std::array<std::vector<double>, 4> buffers_;
};

}  // namespace

// A counting sort, in which each thread deals out one part of the rows.
Groups::Groups(const std::int64_t* row_labels, std::size_t n, std::int64_t least, std::size_t range)
    : rows(n) {
  const std::size_t parts = std::clamp<std::size_t>(
      n / (range + 1), 1, threads_for(kSortNanosecondsPerRow * static_cast<double>(n)));
  std::vector<std::vector<std::size_t>> places(parts);
  // body(the part's place for the row's label, row). Rows without a group come last.
  const auto for_each_row = [&](const auto& body) {
    parallel_for(parts, static_cast<int>(parts), [&](std::size_t part) {
      places[part].resize(range + 1);
      std::size_t* place = places[part].data();
      const std::size_t end = n * (part + 1) / parts;
      for (std::size_t at = n * part / parts; at < end; at += Chunks::kGrain) {
        poll_interrupt();
        const std::uint64_t base = least;
        const std::uint64_t none = range;
        for (std::size_t row = at, stop = std::min(end, at + Chunks::kGrain); row < stop; ++row) {
          body(place[std::min(static_cast<std::uint64_t>(row_labels[row]) - base, none)], row);
        }
      }
    });
  };

  for_each_row([](std::size_t& count, std::size_t) { ++count; });
  std::size_t placed = 0;
  starts.push_back(0);
  for (std::size_t slot = 0; slot <= range; ++slot) {
    for (auto& place : places) placed += std::exchange(place[slot], placed);
    if (slot == range || placed == starts.back()) continue;
    labels.push_back(least + static_cast<std::int64_t>(slot));
    starts.push_back(placed);
  }
  if (starts.back() == n && std::is_sorted(row_labels, row_labels + n)) return;
  order.reset(new std::size_t[n]);
  for_each_row([to = order.get()](std::size_t& place, std::size_t row) { to[place++] = row; });
}

std::vector<double> fit_batch(const Data& data, const Groups& groups, const Batch& batch) {
  const Rows all(data);
  if (all.size() != groups.rows) {
    refuse("x and groups must have the same length, got ", all.size(), " and ", groups.rows);
  }
  const std::size_t most_rows = BatchSolver::most_rows(batch);
  const auto work = [&](BatchSolver& solver, std::size_t begin, std::size_t end) {
    GroupReader reader(data, groups);
    while (begin < end) {
      std::size_t stop = begin;
      std::size_t rows = 0;
      for (; stop < end && reader.length(stop) <= most_rows; ++stop) {
        const std::size_t longest = std::max(rows, reader.length(stop));
        const std::size_t count = stop - begin;
        if (count >= kLeastBlockSeries && longest * (count + 1) > kPaddedPoints) break;
        rows = longest;
      }
      if (stop == begin) {
        solver.fit_hard(reader.series(begin), begin);
        ++begin;
        continue;
      }
      solver.fit_block(reader.block(begin, stop, rows));
      for (; begin < stop; ++begin) {
        if (solver.is_pending(begin)) solver.fit_hard(reader.series(begin), begin);
      }
    }
  };
  try {
    return BatchSolver::run(batch, groups.size(), all.size(), false, work);
  } catch (const std::invalid_argument&) {
    all.validate();  // names a bad value by its row in the data, not in its group
    throw;
  }
}

}  // namespace fastcurve::core
