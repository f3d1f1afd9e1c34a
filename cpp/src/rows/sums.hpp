// Sums over all rows, with the same bits on any number of threads.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "linalg/wide.hpp"
#include "rows/reduce.hpp"
#include "rows/rows.hpp"

namespace fastcurve::core {

struct Sums {
  std::vector<CompensatedSum> values;
  simd::Extent extent{};

  Sums() = default;
  /// `inside` is the x of any row that counts.
  Sums(std::size_t size, double inside) : values(size), extent{inside, inside, 0.0, false} {}

  /// Adds the sums of one tile, and zeroes them for the next.
  void take(double* terms) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i].add(std::exchange(terms[i], 0.0));
  }

  void add(const Sums& other) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i].add(other.values[i]);
    extent = {std::min(extent.lower, other.extent.lower),
              std::max(extent.upper, other.extent.upper), extent.count + other.extent.count,
              extent.suspect || other.extent.suspect};
  }

  bool finite() const {
    return std::all_of(values.begin(), values.end(),
                       [](const CompensatedSum& sum) { return std::isfinite(sum.hi); });
  }
};

/// The total of sum_range(begin, end) over chunks of the rows, of which there is at least one.
/// Throws if a kernel met a bad value that does not show in its sums.
template <class SumRange>
Sums sum_chunks(const Rows& rows, double nanoseconds_per_row, const SumRange& sum_range) {
  Sums total = reduce(rows.size(), nanoseconds_per_row, sum_range, &Sums::add);
  if (total.extent.suspect) rows.validate();
  return total;
}

}  // namespace fastcurve::core
