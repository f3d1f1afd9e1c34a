// Rows into groups by a counting sort, in which each thread deals out one part of the rows.
#include <algorithm>
#include <utility>

#include "drivers/batch/memory.hpp"
#include "drivers/batch/reader.hpp"
#include "rows/column.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

constexpr double kSortNanosecondsPerRow = 3.0;
constexpr std::size_t kDealtRows = 1024;

/// A label's place among `range` counters. Rows without a group get one more, the last.
struct Counter {
  std::uint64_t least;
  std::uint64_t range;

  std::size_t operator()(std::int64_t label) const {
    return std::min(static_cast<std::uint64_t>(label) - least, range);
  }
};

/// Calls body(first row, count) over one of `parts` equal parts of n rows.
template <class Body>
void for_each_tile_of(std::size_t part, std::size_t parts, std::size_t n, const Body& body) {
  const std::size_t end = n * (part + 1) / parts;
  for (std::size_t at = n * part / parts, tile = 0; at < end; at += kDealtRows, ++tile) {
    if (tile % (Chunks::kGrain / kDealtRows) == 0) poll_interrupt();
    body(at, std::min(kDealtRows, end - at));
  }
}

/// Copies n rows, each to the next place of its label in `to`: (rows, Width).
template <std::size_t Width>
void deal(const std::array<const double*, 4> from, const std::int64_t* labels, std::size_t n,
          const Counter counter, std::size_t* place, double* to) {
  // A processor waits for missed stores nearly one by one, but for many hints at once.
  constexpr std::size_t kAhead = 48;
  std::array<double*, kDealtRows> rows;
  const auto find = [&](std::size_t i) {
    rows[i] = to + place[counter(labels[i])]++ * Width;
#ifdef __GNUC__
    __builtin_prefetch(rows[i], 1);
#endif
  };
  const auto write = [&](std::size_t i) {
    std::array<double, Width> row;
    for (std::size_t c = 0; c < Width; ++c) row[c] = from[c][i];
    std::copy(row.begin(), row.end(), rows[i]);
  };
  for (std::size_t i = 0; i < std::min(n, kAhead); ++i) find(i);
  for (std::size_t i = 0; i < n; ++i) {
    if (i + kAhead < n) find(i + kAhead);
    write(i);
  }
}

}  // namespace

Groups::Groups(const std::int64_t* labels_of_rows, std::size_t n, std::int64_t least,
               std::size_t range)
    : row_labels(labels_of_rows), rows(n), first_label(least) {
  const std::size_t parts = std::clamp<std::size_t>(
      n / (range + 1), 1, threads_for(kSortNanosecondsPerRow * static_cast<double>(n)));
  places.resize(parts);
  parallel_for(parts, static_cast<int>(parts), [&](std::size_t part) {
    places[part].resize(range + 1);
    for_each_tile_of(part, parts, n, [&](std::size_t at, std::size_t count) {
      const Counter counter{static_cast<std::uint64_t>(least), range};
      std::size_t* counts = places[part].data();
      const std::int64_t* from = row_labels + at;
      for (std::size_t i = 0; i < count; ++i) ++counts[counter(from[i])];
    });
  });
  std::size_t placed = 0;
  starts.push_back(0);
  for (std::size_t slot = 0; slot <= range; ++slot) {
    for (auto& place : places) placed += std::exchange(place[slot], placed);
    if (slot == range || placed == starts.back()) continue;
    labels.push_back(least + static_cast<std::int64_t>(slot));
    starts.push_back(placed);
  }
  if (starts.back() == n && std::is_sorted(row_labels, row_labels + n)) places.clear();
}

// The columns of a row stay together, so that each row costs one cache miss.
void SeriesReader::put_in_order() {
  const Groups& groups = *series_.groups;
  std::vector<Column*> columns;
  for (const auto& [column, stride] : kSeriesColumns) {
    if ((data_.*column).data != nullptr) columns.push_back(&(data_.*column));
  }
  const std::size_t width = columns.size();
  const auto deal_rows = width == 2 ? deal<2> : width == 3 ? deal<3> : deal<4>;
  copy_ = uninitialised<double>(groups.rows * width);
  const std::size_t parts = groups.places.size();
  parallel_for(parts, static_cast<int>(parts), [&](std::size_t part) {
    std::vector<std::size_t> place = groups.places[part];
    const Counter counter{static_cast<std::uint64_t>(groups.first_label), place.size() - 1};
    std::vector<double> buffer(width * kDealtRows);
    for_each_tile_of(part, parts, groups.rows, [&](std::size_t at, std::size_t count) {
      std::array<const double*, 4> from{};
      for (std::size_t c = 0; c < width; ++c) {
        from[c] = read(*columns[c], at, count, &buffer[c * kDealtRows]);
      }
      deal_rows(from, groups.row_labels + at, count, counter, place.data(), copy_.get());
    });
  });
  const auto stride = static_cast<std::ptrdiff_t>(width * sizeof(double));
  for (std::size_t c = 0; c < width; ++c) {
    *columns[c] = {copy_.get() + c, groups.rows, stride, Element::f64};
  }
}

}  // namespace fastcurve::core
