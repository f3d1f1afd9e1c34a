// Finds the cell between breaks that holds an x, at the same cost in any order of x.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "fastcurve/core/slots.hpp"

namespace fastcurve::core {

/// Cell c is [breaks[c - 1], breaks[c]); the first and last are unbounded. A table over equal slots
/// gives the cell, or nearly, and a branch-free bisection settles the slots with several breaks.
class CellIndex {
 public:
  /// `breaks` must be finite and ascending, and may be empty.
  explicit CellIndex(std::vector<double> breaks);

  std::size_t cells() const { return count_ + 1; }
  Interval bounds(std::size_t cell) const;

  /// NaN goes to cell 0.
  void locate(const double* x, std::size_t n, std::uint32_t* cell) const;
  std::uint32_t locate(double x) const;

  /// The first `count` values all lie in `cell`.
  struct Run {
    std::size_t cell;
    std::size_t count;
  };
  /// Quick for sorted x. The count is 0 if no run is found that is long enough to save time.
  Run leading_run(const double* x, std::size_t n) const;

  /// out[i] = f(x[i], its cell): quicker than `locate` and a second loop. The arrays must not
  /// overlap.
  template <class F>
  void map(const double* x, std::size_t n, double* __restrict out, F f) const {
    std::array<std::uint32_t, kRun> found;
    for (std::size_t at = 0, end = 0; at < n; at = end) {
      end = n - at < kRun ? n : at + kRun;
      if (const Run run = leading_run(x + at, end - at); run.count > 0) {
        end = at + run.count;
        for (std::size_t i = at; i < end; ++i) out[i] = f(x[i], run.cell);
      } else if (first_step_ == 1) {
        slots_(x + at, end - at, found.data());
        for (std::size_t i = at; i < end; ++i)
          out[i] = f(x[i], cell_in_lone_slot(x[i], found[i - at]));
      } else {
        locate(x + at, end - at, found.data());
        for (std::size_t i = at; i < end; ++i) out[i] = f(x[i], found[i - at]);
      }
    }
  }

 private:
  // Values and their cells stay in the first cache level.
  static constexpr std::size_t kRun = 512;

  /// For an index with at most one break to a slot.
  std::size_t cell_in_lone_slot(double x, std::uint32_t slot) const {
    const std::size_t first = breaks_before_[slot];
    return first + (x >= breaks_[first] ? 1 : 0);
  }

  std::size_t count_;
  std::vector<double> breaks_;  // padded with NaN, so that bisection needs no bound
  Slots slots_;
  std::vector<std::uint32_t> breaks_before_;  // for each slot
  std::uint32_t first_step_ = 1;
};

}  // namespace fastcurve::core
