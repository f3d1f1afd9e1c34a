#include "models/segments/collect.hpp"

#include <algorithm>
#include <array>

#include "fastcurve/core/slots.hpp"
#include "ranks/sort_rows.hpp"
#include "rows/reduce.hpp"

namespace fastcurve::core::segments {
namespace {

constexpr double kNanosecondsPerScannedRow = 1.0;
constexpr double kNanosecondsPerSortedRow = 20.0;
// Each chunk has a list for every bin, so they are few.
constexpr std::size_t kMostChunks = 8;

struct Row {
  double x;
  double y;
  double weight;
};

class Converter {
 public:
  Converter(const Rows& rows, const Units& units)
      : units_(units), w_scale_(units.weight_scale(rows)) {}

  Row operator()(const simd::Tile& tile, std::size_t i) const {
    return {units_.to_table(tile.x[i]), units_.y_to_table(tile.y[i]),
            tile.w != nullptr ? std::max(tile.w[i] * w_scale_, kLightestWeight) : 1.0};
  }

 private:
  Units units_;
  double w_scale_;
};

/// Passes the rows of the wanted bins and few others, far quicker than finding each row's bin.
class BinFilter {
 public:
  BinFilter(const std::vector<double>& edges, const std::vector<char>& wanted)
      : slots_({edges.front(), edges.back()}, kSlots) {
    for (std::size_t b = 0; b < wanted.size(); ++b) {
      if (wanted[b] == 0) continue;
      std::fill(is_wanted_.begin() + slots_(edges[b]),
                is_wanted_.begin() + slots_(edges[b + 1]) + 1, 1);
    }
  }

  /// Writes the indices of the rows that pass, and returns their number.
  std::size_t operator()(const simd::Tile& tile, std::uint32_t* passed) const {
    const std::size_t n = tile.n;
    if (is_sorted_past(tile)) return 0;
    std::array<std::uint32_t, Rows::kTileRows> slots;
    slots_(tile.x, n, slots.data());
    std::size_t count = 0;
    for (std::size_t i = 0; i < n; ++i) {
      passed[count] = static_cast<std::uint32_t>(i);
      count += is_wanted_[slots[i]];
    }
    return count;
  }

 private:
  static constexpr std::size_t kSlots = 16384;  // several to a bin, within the first cache level

  /// Whether the tile lies between its first and last x, with no wanted slot between those.
  bool is_sorted_past(const simd::Tile& tile) const {
    const double first = tile.x[0];
    const double last = tile.x[tile.n - 1];
    const double middle = tile.x[tile.n / 2];
    if (!(first <= middle && middle <= last)) return false;
    const auto end = is_wanted_.begin() + slots_(last) + 1;
    return std::find(is_wanted_.begin() + slots_(first), end, 1) == end &&
           simd::kernels().all_within(tile.x, tile.n, first, std::nextafter(last, HUGE_VAL));
  }

  Slots slots_;
  std::array<std::uint8_t, kSlots> is_wanted_{};
};

/// One bin's rows. A heavy tie is on the bin's lower edge, and is merged at once to save room.
struct BinRows {
  Line on_edge;
  std::vector<Row> rows;
};

/// The rows must all lie beyond `first`, which may be empty.
std::vector<Line> to_cells(const Line& first, Points& rows) {
  sort_rows({rows.x.data(), rows.y.data(), rows.w.data(), rows.size()});
  std::vector<Line> cells;
  cells.reserve(rows.size() + 1);
  if (first.weight > 0.0) cells.push_back(first);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!cells.empty() && cells.back().x == rows.x[i]) {
      cells.back().add_tie(rows.y[i], rows.w[i]);
    } else {
      cells.push_back({rows.w[i], rows.x[i], rows.y[i]});
    }
  }
  return cells;
}

/// The rows of the wanted bins, from a range of rows that have been checked.
std::vector<BinRows> gather_bins(const Rows& rows, std::size_t begin, std::size_t end,
                                 const Converter& convert, const Cells& edges,
                                 const BinFilter& filter, const std::vector<char>& wanted) {
  std::vector<BinRows> gathered(edges.size());
  std::array<std::uint32_t, Rows::kTileRows> passed;
  std::array<double, Rows::kTileRows> x;
  std::array<double, Rows::kTileRows> y;
  std::array<std::uint32_t, Rows::kTileRows> bins;
  rows.for_each_tile(begin, end, [&](const simd::Tile tile, std::size_t) {
    const std::size_t count = filter(tile, passed.data());
    // In a loop of their own, the cache misses on y overlap.
    for (std::size_t at = 0; at < count; ++at) {
      x[at] = tile.x[passed[at]];
      y[at] = tile.y[passed[at]];
    }
    edges.index().locate(x.data(), count, bins.data());
    for (std::size_t at = 0; at < count; ++at) {
      const std::size_t i = passed[at];
      const bool is_left_out =
          std::isunordered(x[at], y[at]) || (tile.w != nullptr && !(tile.w[i] > 0.0));
      if (wanted[bins[at]] == 0 || is_left_out) continue;
      BinRows& of_bin = gathered[bins[at]];
      const Row row = convert(tile, i);
      if (x[at] == edges.edges()[bins[at]]) {
        of_bin.on_edge.x = row.x;
        of_bin.on_edge.add_tie(row.y, row.weight);
      } else {
        of_bin.rows.push_back(row);
      }
    }
  });
  return gathered;
}

}  // namespace

std::vector<Line> collect_all(const Rows& rows, const Units& units) {
  const Converter convert(rows, units);
  Points all;
  all.reserve(std::min(rows.size(), Chunks::kGrain));
  Points space;
  rows.for_each_tile(0, rows.size(), [&](const simd::Tile& raw, std::size_t first_row) {
    const simd::Tile tile = rows.checked(raw, first_row, space);
    for (std::size_t i = 0; i < tile.n; ++i) {
      const Row row = convert(tile, i);
      all.push_back(row.x, row.y, row.weight);
    }
  });
  return to_cells({}, all);
}

std::vector<std::vector<Line>> collect_bins(const Rows& rows, const Units& units,
                                            const Cells& edges, const std::vector<char>& wanted) {
  const Converter convert(rows, units);
  const BinFilter filter(edges.edges(), wanted);
  const auto size = static_cast<double>(rows.size());
  using Parts = std::vector<std::vector<BinRows>>;  // (chunks, bins)
  Parts gathered = reduce(
      rows.size(), kNanosecondsPerScannedRow,
      [&](std::size_t begin, std::size_t end) {
        Parts part;
        part.push_back(gather_bins(rows, begin, end, convert, edges, filter, wanted));
        return part;
      },
      [](Parts& all, Parts& part) { all.push_back(std::move(part[0])); }, kMostChunks);

  std::vector<std::vector<Line>> cells(edges.size());
  const double share = static_cast<double>(std::count(wanted.begin(), wanted.end(), 1)) /
                       static_cast<double>(edges.size());
  const int threads = threads_for(kNanosecondsPerSortedRow * share * size);
  parallel_for(edges.size(), threads, [&](std::size_t bin) {
    if (wanted[bin] == 0) return;
    std::size_t count = 0;
    for (const std::vector<BinRows>& of_chunk : gathered) count += of_chunk[bin].rows.size();
    Line on_edge;
    Points all;
    all.reserve(count);
    for (std::vector<BinRows>& of_chunk : gathered) {
      const BinRows part = std::move(of_chunk[bin]);
      on_edge = on_edge + part.on_edge;
      for (const Row& row : part.rows) all.push_back(row.x, row.y, row.weight);
    }
    cells[bin] = to_cells(on_edge, all);
  });
  return cells;
}

}  // namespace fastcurve::core::segments
