// Finds the cell between breaks that holds an x, at the same cost in any order of x.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "fastcurve/core/curve.hpp"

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

  /// The cell that holds every one of n >= 1 values, or -1: quick for a short run of sorted x.
  std::ptrdiff_t common_cell(const double* x, std::size_t n) const;

 private:
  std::int32_t slot(double x) const;

  std::size_t count_;
  std::vector<double> breaks_;  // padded with NaN, so that bisection needs no bound
  double start_ = 0.0;
  double slots_per_unit_ = 0.0;
  double last_slot_ = 0.0;
  std::vector<std::uint32_t> breaks_before_;  // for each slot
  std::uint32_t first_step_ = 1;
};

}  // namespace fastcurve::core
