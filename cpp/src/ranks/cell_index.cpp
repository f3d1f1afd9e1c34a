#include "fastcurve/core/cell_index.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "simd/kernels.hpp"

namespace fastcurve::core {
namespace {

// With this many, roughly even breaks each get a slot to themselves.
constexpr std::size_t kSlotsPerBreak = 8;
// Beyond this many, a table costs more to fill than it saves, and two to a break must do.
constexpr std::size_t kCheapSlots = 2048;
constexpr std::size_t kMostSlots = std::size_t{1} << 20U;
// Fewer values are located in the time that it takes to find their run.
constexpr std::size_t kLeastRun = 32;

}  // namespace

void Slots::operator()(const double* x, std::size_t n, std::uint32_t* slot) const {
  simd::kernels().find_slots(x, n, start_, per_unit_, last_, slot);
}

CellIndex::CellIndex(std::vector<double> breaks)
    : count_(breaks.size()),
      breaks_(std::move(breaks)),
      slots_(count_ > 0 ? Interval{breaks_.front(), breaks_.back()} : Interval{},
             std::min({kSlotsPerBreak * count_ + 1, 2 * count_ + kCheapSlots, kMostSlots})),
      breaks_before_(slots_.size() + 1) {
  for (const double value : breaks_) ++breaks_before_[slots_(value) + 1];
  const std::uint32_t most = *std::max_element(breaks_before_.begin(), breaks_before_.end());
  std::partial_sum(breaks_before_.begin(), breaks_before_.end(), breaks_before_.begin());
  while (2 * first_step_ <= most) first_step_ *= 2;
  breaks_.resize(count_ + 2 * first_step_, std::numeric_limits<double>::quiet_NaN());
}

Interval CellIndex::bounds(std::size_t cell) const {
  return {cell > 0 ? breaks_[cell - 1] : -HUGE_VAL, cell < count_ ? breaks_[cell] : HUGE_VAL};
}

void CellIndex::locate(const double* x, std::size_t n, std::uint32_t* cell) const {
  slots_(x, n, cell);
  if (first_step_ == 1) {
    for (std::size_t i = 0; i < n; ++i) {
      cell[i] = static_cast<std::uint32_t>(cell_in_lone_slot(x[i], cell[i]));
    }
    return;
  }
  for (std::size_t i = 0; i < n; ++i) cell[i] = breaks_before_[cell[i]];
  for (std::uint32_t step = first_step_; step > 0; step /= 2) {
    const double* last = breaks_.data() + step - 1;
    for (std::size_t i = 0; i < n; ++i) cell[i] += step & -std::uint32_t{x[i] >= last[cell[i]]};
  }
}

std::uint32_t CellIndex::locate(double x) const {
  std::uint32_t cell = breaks_before_[slots_(x)];
  for (std::uint32_t step = first_step_; step > 0; step /= 2) {
    cell += step & -std::uint32_t{x >= breaks_[cell + step - 1]};
  }
  return cell;
}

CellIndex::Run CellIndex::leading_run(const double* x, std::size_t n) const {
  if (n < kLeastRun) return {0, 0};
  const std::uint32_t cell = locate(x[0]);
  const Interval range = bounds(cell);
  const auto is_inside = [&](std::size_t i) { return x[i] >= range.lower && x[i] < range.upper; };
  if (!is_inside(kLeastRun - 1) || !is_inside(kLeastRun / 2)) return {0, 0};
  // Bisection finds the end of the run if x is sorted, and otherwise a count that fails the check.
  std::size_t count = is_inside(n - 1) ? n : kLeastRun;
  for (std::size_t left = n - count; left > 1; left -= left / 2) {
    count += is_inside(count + left / 2 - 1) ? left / 2 : 0;
  }
  return {cell, simd::kernels().all_within(x, count, range.lower, range.upper) ? count : 0};
}

}  // namespace fastcurve::core
