#include "segments/collect.hpp"

#include <array>

#include "linalg/scaling.hpp"

namespace fastcurve::core::segments {
namespace {

constexpr double kNanosecondsPerScannedRow = 1.0;
constexpr double kNanosecondsPerSortedRow = 20.0;
// Short enough that a run of sorted x usually lies in one bin.
constexpr std::size_t kRun = 128;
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
  const Chunks chunks(rows.size(), kMostChunks);
  const auto size = static_cast<double>(rows.size());
  std::vector<std::vector<Pile>> piles(chunks.count());
  parallel_for(chunks.count(), threads_for(kNanosecondsPerScannedRow * size), [&](std::size_t c) {
    piles[c].resize(edges.size());
    Points space;
    std::array<std::uint32_t, kRun> bins;
    const auto scan = [&](const simd::Tile& raw, std::size_t first_row) {
      const simd::Tile tile = rows.checked(raw, first_row, space);
      for (std::size_t at = 0; at < tile.n; at += kRun) {
        const std::size_t count = std::min(kRun, tile.n - at);
        const std::ptrdiff_t common = edges.index().common_cell(tile.x + at, count);
        if (common >= 0 && wanted[common] == 0) continue;
        edges.index().locate(tile.x + at, count, bins.data());
        for (std::size_t i = 0; i < count; ++i) {
          if (wanted[bins[i]] == 0) continue;
          Pile& pile = piles[c][bins[i]];
          if (tile.x[at + i] == edges.edges()[bins[i]]) {
            pile.on_edge = pile.on_edge + convert(tile, at + i).line();
          } else {
            pile.rows.push_back(convert(tile, at + i));
          }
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
