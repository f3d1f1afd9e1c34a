#include "inference/places.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "fastcurve/core/cell_index.hpp"
#include "linalg/scaling.hpp"
#include "ranks/quantiles.hpp"
#include "ranks/sort_rows.hpp"
#include "rows/reduce.hpp"

namespace fastcurve::core {
namespace {

constexpr std::size_t kRuns = 16;
constexpr std::size_t kRunRows = 512;
// Ranks are looked up for at most so many runs' ends. Beyond that, runs grow longer.
constexpr std::size_t kMostRunEdges = 16384;

/// The step of the grid on which all y lie, or 0. Few values would lie on one by chance.
double rounding_step(const std::vector<double>& y) {
  constexpr double kOffGrid = 0.01;
  constexpr double kMostSteps = 1e6;
  constexpr std::size_t kLeastValues = 12;
  double least = HUGE_VAL;
  double most = 0.0;
  std::size_t changes = 0;
  for (std::size_t i = 1; i < y.size(); ++i) {
    const double gap = std::abs(y[i] - y[i - 1]);
    least = gap > 0.0 ? std::min(least, gap) : least;
    most = std::max(most, gap);
    changes += i > 1 && (y[i] - y[i - 1]) * (y[i - 1] - y[i - 2]) < 0.0 ? 1 : 0;
  }
  // Exact lines and steps lie on a grid too, but do not go back and forth on it.
  if (y.size() < kLeastValues || most == 0.0 || most > kMostSteps * least) return 0.0;
  for (std::size_t i = 1; i < y.size(); ++i) {
    const double steps = std::abs(y[i] - y[i - 1]) / least;
    if (std::abs(steps - std::nearbyint(steps)) > kOffGrid) return 0.0;
  }
  return changes >= 4 ? least : 0.0;
}

/// Whether rows at one x are equal far more often than rounding to `step` would make them.
bool holds_copies(const Points& sorted, double step) {
  double pairs = 0.0;
  double equal_pairs = 0.0;
  double jumps = 0.0;  // in y, from one x to the next or within one
  double jump_count = 0.0;
  for (std::size_t i = 1, tie = 0, equal = 0; i < sorted.size(); ++i) {
    const bool tied = sorted.x[i] == sorted.x[i - 1];
    tie = tied ? tie + 1 : 0;
    equal = tied && sorted.y[i] == sorted.y[i - 1] ? equal + 1 : 0;
    pairs += static_cast<double>(tie);
    equal_pairs += static_cast<double>(equal);
    if (equal > 0) continue;
    jumps += std::abs(sorted.y[i] - sorted.y[i - 1]);
    jump_count += 1.0;
  }
  // Two normal values round to the same with a probability of step / (pi times their mean gap).
  return equal_pairs > 0.0 && equal_pairs * jumps >= step * pairs * jump_count;
}

/// Sums the rows [begin, end), which share one x.
void add_place(const Points& sorted, std::size_t begin, std::size_t end, bool copies,
               Places& places) {
  Place place{sorted.x[begin], 0.0, 0.0, static_cast<double>(end - begin), {0.0, 0.0}};
  std::array<std::array<double, 3>, 2> sums{};  // of 1, d and d^2, with and without weights
  double originals = 0.0;
  for (std::size_t i = begin, next = begin; i < end; i = next) {
    double weight = sorted.w[next++];
    while (copies && next < end && sorted.y[next] == sorted.y[i]) weight += sorted.w[next++];
    const double own = weight / static_cast<double>(next - i);
    const double d = sorted.y[i] - sorted.y[begin];
    place.y += weight * d;
    place.weight += weight;
    place.spread[0] += weight * static_cast<double>(next - i);
    place.spread[1] += weight * weight;
    sums[0] = {sums[0][0] + own, sums[0][1] + own * d, sums[0][2] + own * d * d};
    sums[1] = {sums[1][0] + 1.0, sums[1][1] + d, sums[1][2] + d * d};
    originals += 1.0;
  }
  place.y = sorted.y[begin] + place.y / place.weight;
  for (int k = 0; k < 2; ++k) {
    place.spread[k] = place.spread[k] / place.weight / place.weight;
    places.within[k] += std::max(0.0, sums[k][2] - sums[k][1] * sums[k][1] / sums[k][0]);
  }
  places.within_freedom += originals - 1.0;
  places.copies += place.rows - originals;
  places.all.push_back(place);
}

/// `run_starts` are the least x of the runs after the first.
Places sum_places(Points points, const std::vector<double>& run_starts) {
  sort_rows({points.x.data(), points.y.data(), points.w.data(), points.size()});
  Places places;
  places.all.reserve(points.size());
  places.starts = {0};
  places.step = rounding_step(points.y);
  const bool copies = holds_copies(points, places.step);
  auto next_run = run_starts.begin();
  for (std::size_t begin = 0, end = 0; begin < points.size(); begin = end) {
    const double x = points.x[begin];
    for (; next_run != run_starts.end() && x >= *next_run; ++next_run) {
      places.starts.push_back(places.all.size());
    }
    for (end = begin + 1; end < points.size() && points.x[end] == x;) ++end;
    if (end - begin == 1) {
      places.all.push_back(
          {x, points.y[begin], points.w[begin], 1.0, {1.0 / points.w[begin], 1.0}});
    } else {
      add_place(points, begin, end, copies, places);
    }
  }
  places.starts.push_back(places.all.size());
  return places;
}

/// Brings y and the weights to the survey's units. No weight is so small that its square is lost.
struct ToUnits {
  CellUnits units;
  double w_scale;

  ToUnits(const Rows& rows, const Survey& found)
      : units(found.units()),
        w_scale(power_of_two(rows.weight_exponent() - units.weight_exponent)) {}
  double y(double value) const { return value * units.y_scale - units.level * units.y_scale; }
  double w(const simd::Tile& tile, std::size_t i) const {
    return tile.w != nullptr ? std::max(tile.w[i] * w_scale, 0x1p-400) : w_scale;
  }
};

/// Calls take(result, cell, tile, begin, end) for rows of one cell, and merges the chunks' results.
template <class Result, class Take, class Merge>
Result by_cell(const Rows& rows, const CellIndex& index, const Result& empty, const Take& take,
               const Merge& merge) {
  constexpr std::size_t kMostChunks = 8;
  constexpr std::size_t kLocated = 256;
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    Result result = empty;
    Points space;
    rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
      const simd::Tile tile = rows.checked(raw, first_row, space);
      std::array<std::uint32_t, kLocated> cells;
      for (std::size_t at = 0; at < tile.n;) {
        const std::size_t count = std::min(kLocated, tile.n - at);
        if (const auto run = index.leading_run(tile.x + at, count); run.count > 0) {
          take(result, run.cell, tile, at, at + run.count);
          at += run.count;
          continue;
        }
        index.locate(tile.x + at, count, cells.data());
        for (std::size_t i = 0; i < count; ++i) take(result, cells[i], tile, at + i, at + i + 1);
        at += count;
      }
    });
    return result;
  };
  return reduce(rows.size(), 1.5, of_range, merge, kMostChunks);
}

/// The rows in the odd cells between these edges.
Points rows_between(const Rows& rows, const ToUnits& to, const std::vector<double>& edges) {
  const auto take = [&](Points& kept, std::size_t cell, const simd::Tile& tile, std::size_t begin,
                        std::size_t end) {
    if (cell % 2 == 0) return;
    for (std::size_t i = begin; i < end; ++i)
      kept.push_back(tile.x[i], to.y(tile.y[i]), to.w(tile, i));
  };
  return by_cell(rows, CellIndex(edges), Points(), take, &Points::append);
}

/// For very many rows at each of a few x, which are not worth keeping.
Places sum_replicates(const Rows& rows, const ToUnits& to, const std::vector<double>& x) {
  struct Moments {
    double weight = 0.0;
    double mean = 0.0;
    double squares = 0.0;

    void add(const Moments& other) {
      if (other.weight == 0.0) return;
      const double gap = other.mean - mean;
      const double share = other.weight / (weight + other.weight);
      squares += other.squares + gap * gap * weight * share;
      mean += gap * share;
      weight += other.weight;
    }
  };
  using Table = std::vector<std::array<Moments, 3>>;  // by w, by 1 and by w^2
  const auto take = [&](Table& table, std::size_t cell, const simd::Tile& tile, std::size_t begin,
                        std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const double w = to.w(tile, i);
      table[cell][0].add({w, to.y(tile.y[i]), 0.0});
      table[cell][1].add({1.0, to.y(tile.y[i]), 0.0});
      table[cell][2].weight += w * w;
    }
  };
  const auto merge = [](Table& total, const Table& part) {
    for (std::size_t c = 0; c < total.size(); ++c) {
      for (int k = 0; k < 3; ++k) total[c][k].add(part[c][k]);
    }
  };
  const Table table =
      by_cell(rows, CellIndex({x.begin() + 1, x.end()}), Table(x.size()), take, merge);
  Places places;
  for (std::size_t c = 0; c < x.size(); ++c) {
    const auto& [weighted, plain, squared] = table[c];
    const double weight = weighted.weight;
    if (weight == 0.0) refuse_changed_data();
    places.all.push_back({x[c],
                          weighted.mean,
                          weight,
                          plain.weight,
                          {1.0 / weight, squared.weight / weight / weight}});
    places.within[0] += weighted.squares;
    places.within[1] += plain.squares;
    places.within_freedom += plain.weight - 1.0;
  }
  places.starts = {0, x.size()};
  return places;
}

}  // namespace

Places gather_places(const Rows& rows, const Survey& found) {
  const ToUnits to(rows, found);
  const auto n = static_cast<std::size_t>(found.n);
  if (n <= 2 * kRuns * kRunRows) {
    Points points = rows.all();
    for (double& y : points.y) y = to.y(y);
    const simd::Tile weights{nullptr, nullptr, points.w.data(), n, false};
    for (std::size_t i = 0; i < points.size(); ++i) points.w[i] = to.w(weights, i);
    return sum_places(std::move(points), {});
  }
  const std::size_t wanted = std::min(n / kRunRows + 1, kMostRunEdges);
  const std::vector<double> ranked = spaced_by_rank(rows, found, wanted);
  if (ranked.size() < wanted) return sum_replicates(rows, to, ranked);
  std::vector<double> edges;
  std::vector<double> starts;
  for (std::size_t run = 0; run < kRuns; ++run) {
    const std::size_t first = run * (wanted - 2) / (kRuns - 1);
    edges.insert(edges.end(), {ranked[first], ranked[first + 1]});
    if (run > 0) starts.push_back(ranked[first]);
  }
  return sum_places(rows_between(rows, to, edges), starts);
}

}  // namespace fastcurve::core
