#include "ranks/sort_rows.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "fastcurve/core/slots.hpp"
#include "simd/cell_kernels.hpp"

namespace fastcurve::core {
namespace {

constexpr std::size_t kMostParts = std::size_t{1} << 24U;
// Up to this many rows, insertion sorts faster than std::sort.
constexpr std::size_t kMostInserted = 64;

}  // namespace

Interval extent_of(const double* x, std::size_t n) {
  Interval range{x[0], x[0]};
  simd::kernels().cells->widen(x, n, range.lower, range.upper);
  return range;
}

std::vector<std::size_t> split_rows(const RowSpan& rows, std::size_t rows_per_part) {
  const std::size_t n = rows.n;
  const Interval range = extent_of(rows.x, n);
  if (range.lower == range.upper) return {0};
  std::vector<std::size_t> starts(std::min(n / rows_per_part + 1, kMostParts));
  std::vector<std::uint32_t> parts(n);
  Slots(range, starts.size())(rows.x, n, parts.data());
  for (const std::uint32_t part : parts) ++starts[part];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<double> copy;
  copy.reserve((rows.w != nullptr ? 3 : 2) * n);
  for (const double* column : {rows.x, rows.y, rows.w}) {
    if (column != nullptr) copy.insert(copy.end(), column, column + n);
  }
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t place = --starts[parts[i]];
    rows.x[place] = copy[i];
    rows.y[place] = copy[n + i];
    if (rows.w != nullptr) rows.w[place] = copy[2 * n + i];
  }
  return starts;
}

void sort_by_comparing(const RowSpan& rows) {
  using Row = std::array<double, 3>;
  const auto get = [rows](std::size_t i) {
    return Row{rows.x[i], rows.y[i], rows.w != nullptr ? rows.w[i] : 0.0};
  };
  const auto put = [rows](std::size_t i, const Row& row) {
    rows.x[i] = row[0];
    rows.y[i] = row[1];
    if (rows.w != nullptr) rows.w[i] = row[2];
  };
  if (rows.n <= kMostInserted) {
    for (std::size_t i = 1; i < rows.n; ++i) {
      if (rows.x[i - 1] < rows.x[i]) continue;
      const Row row = get(i);
      std::size_t at = i;
      for (; at > 0 && row < get(at - 1); --at) put(at, get(at - 1));
      put(at, row);
    }
    return;
  }
  std::vector<Row> copy(rows.n);
  for (std::size_t i = 0; i < rows.n; ++i) copy[i] = get(i);
  std::sort(copy.begin(), copy.end());
  for (std::size_t i = 0; i < rows.n; ++i) put(i, copy[i]);
}

void sort_rows(const RowSpan& rows) {
  double* end = rows.x + rows.n;
  if (std::adjacent_find(rows.x, end, std::greater_equal<>()) == end) return;
  // With a part for each row, little is left to sort, so neighbouring parts are taken together.
  std::size_t begin = 0;
  for (const std::size_t start : split_rows(rows, 1)) {
    if (start - begin < kMostInserted / 2) continue;
    sort_by_comparing(rows.part(begin, start));
    begin = start;
  }
  sort_by_comparing(rows.part(begin, rows.n));
}

}  // namespace fastcurve::core
