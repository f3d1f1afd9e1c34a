#include "segments/collect.hpp"

#include <array>

#include "linalg/scaling.hpp"

namespace fastcurve::core::segments {
namespace {

constexpr double kNanosecondsPerScannedRow = 1.0;
constexpr double kNanosecondsPerSortedRow = 20.0;
// Each chunk has a list for every bin, so they are few.
constexpr std::size_t kMostChunks = 8;
// Of the largest weight. A lighter row would count for no less, but its products would underflow.
constexpr double kLightestWeight = 1e-200;

struct Row {
  double x;
  double y;
  double weight;

  Line line() const { return {weight, x, y}; }
};

class Converter {
 public:
  Converter(const Rows& rows, const Units& units)
      : units_(units), w_scale_(power_of_two(rows.weight_exponent() - units.y.weight_exponent)) {}

  Row operator()(const simd::Tile& tile, std::size_t i) const {
    const CellUnits& y = units_.y;
    return {units_.to_table(tile.x[i]), tile.y[i] * y.y_scale - y.level * y.y_scale,
            tile.w != nullptr ? std::max(tile.w[i] * w_scale_, kLightestWeight) : 1.0};
  }

 private:
  Units units_;
  double w_scale_;
};

/// Passes the rows of the wanted bins and few others, far quicker than finding each row's bin.
class Sieve {
 public:
  Sieve(const std::vector<double>& edges, const std::vector<char>& wanted)
      : start_(edges.front()), density_(kLastSlot / (edges.back() - edges.front())) {
    for (std::size_t b = 0; b < wanted.size(); ++b) {
      if (wanted[b] == 0) continue;
      std::fill(holes_.begin() + slot(edges[b]), holes_.begin() + slot(edges[b + 1]) + 1, 1);
    }
  }

  /// Writes the indices of the rows that pass, and returns their number.
  std::size_t operator()(const simd::Tile& tile, std::uint32_t* __restrict passed) const {
    const std::size_t n = tile.n;
    if (is_sorted_past(tile)) return 0;
    for (std::size_t i = 0; i < n; ++i) passed[i] = slot(tile.x[i]);
    std::size_t count = 0;
    for (std::size_t i = 0; i < n; ++i) {
      if (holes_[passed[i]] != 0) passed[count++] = static_cast<std::uint32_t>(i);
    }
    return count;
  }

 private:
  static constexpr int kLastSlot = 8191;  // several to a bin, and within the first cache level

  /// Whether the tile lies between its first and last x, with no hole between those.
  bool is_sorted_past(const simd::Tile& tile) const {
    const double first = tile.x[0];
    const double last = tile.x[tile.n - 1];
    if (!(first <= last)) return false;
    const auto end = holes_.begin() + slot(last) + 1;
    return std::find(holes_.begin() + slot(first), end, 1) == end &&
           simd::kernels().all_within(tile.x, tile.n, first, std::nextafter(last, HUGE_VAL));
  }

  /// Never decreases with x, also where the arithmetic overflows.
  std::int32_t slot(double x) const {
    const double at = (x - start_) * density_;
    const double above = at > 0.0 ? at : 0.0;
    return static_cast<std::int32_t>(above < kLastSlot ? above : kLastSlot);
  }

  double start_;
  double density_;
  std::array<std::uint8_t, kLastSlot + 1> holes_{};
};

/// One bin's rows. A heavy tie is on the bin's lower edge, and is merged at once to save room.
struct Pile {
  Line on_edge;
  std::vector<Row> rows;
};

std::vector<Line> to_cells(Pile& pile) {
  sort_by_x(pile.rows, [](const Row& row) { return row.x; });
  std::vector<Line> cells;
  cells.reserve(pile.rows.size() + 1);
  if (pile.on_edge.weight > 0.0) cells.push_back(pile.on_edge);
  for (const Row& row : pile.rows) {
    if (!cells.empty() && cells.back().x == row.x) {
      cells.back() = cells.back() + row.line();
    } else {
      cells.push_back(row.line());
    }
  }
  return cells;
}

}  // namespace

std::vector<Line> collect_all(const Rows& rows, const Units& units) {
  const Converter convert(rows, units);
  Pile pile;
  pile.rows.reserve(std::min(rows.size(), Chunks::kGrain));
  Points space;
  rows.for_each_tile(0, rows.size(), [&](const simd::Tile& raw, std::size_t first_row) {
    const simd::Tile tile = rows.checked(raw, first_row, space);
    for (std::size_t i = 0; i < tile.n; ++i) pile.rows.push_back(convert(tile, i));
  });
  return to_cells(pile);
}

std::vector<std::vector<Line>> collect_bins(const Rows& rows, const Units& units,
                                            const Cells& edges, const std::vector<char>& wanted) {
  const Converter convert(rows, units);
  const Sieve sieve(edges.edges(), wanted);
  const Chunks chunks(rows.size(), kMostChunks);
  const auto size = static_cast<double>(rows.size());
  std::vector<std::vector<Pile>> piles(chunks.count());
  parallel_for(chunks.count(), threads_for(kNanosecondsPerScannedRow * size), [&](std::size_t c) {
    piles[c].resize(edges.size());
    std::array<std::uint32_t, Rows::kTileRows> passed;
    const auto scan = [&](const simd::Tile& tile, std::size_t) {
      for (std::size_t at = 0, count = sieve(tile, passed.data()); at < count; ++at) {
        const std::size_t i = passed[at];
        // The rows have been checked, so these are the ones that are left out.
        if (std::isnan(tile.x[i]) || std::isnan(tile.y[i]) ||
            (tile.w != nullptr && !(tile.w[i] > 0.0)))
          continue;
        const std::uint32_t bin = edges.index().locate(tile.x[i]);
        if (wanted[bin] == 0) continue;
        Pile& pile = piles[c][bin];
        if (tile.x[i] == edges.edges()[bin]) {
          pile.on_edge = pile.on_edge + convert(tile, i).line();
        } else {
          pile.rows.push_back(convert(tile, i));
        }
      }
    };
    rows.for_each_tile(chunks.begin(c), chunks.end(c), scan);
  });

  std::vector<std::vector<Line>> cells(edges.size());
  const double share = static_cast<double>(std::count(wanted.begin(), wanted.end(), 1)) /
                       static_cast<double>(edges.size());
  const int threads = threads_for(kNanosecondsPerSortedRow * share * size);
  parallel_for(edges.size(), threads, [&](std::size_t bin) {
    if (wanted[bin] == 0) return;
    Pile all;
    for (std::vector<Pile>& of_chunk : piles) {
      const Pile part = std::move(of_chunk[bin]);
      all.on_edge = all.on_edge + part.on_edge;
      all.rows.insert(all.rows.end(), part.rows.begin(), part.rows.end());
    }
    cells[bin] = to_cells(all);
  });
  return cells;
}

}  // namespace fastcurve::core::segments
