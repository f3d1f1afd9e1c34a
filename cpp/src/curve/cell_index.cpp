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
constexpr std::size_t kMostSlots = std::size_t{1} << 20U;

}  // namespace

CellIndex::CellIndex(std::vector<double> breaks)
    : count_(breaks.size()), breaks_(std::move(breaks)) {
  const std::size_t slots = std::min(kSlotsPerBreak * count_ + 1, kMostSlots);
  last_slot_ = static_cast<double>(slots - 1);
  if (count_ > 1) {
    start_ = breaks_.front();
    slots_per_unit_ = last_slot_ / (breaks_.back() - start_);
  }
  breaks_before_.resize(slots + 1);
  for (const double value : breaks_) ++breaks_before_[slot(value) + 1];
  const std::uint32_t most = *std::max_element(breaks_before_.begin(), breaks_before_.end());
  std::partial_sum(breaks_before_.begin(), breaks_before_.end(), breaks_before_.begin());
  while (2 * first_step_ <= most) first_step_ *= 2;
  breaks_.resize(count_ + 2 * first_step_, std::numeric_limits<double>::quiet_NaN());
}

// Any slot will do as long as it never decreases with x, so overflow and rounding are harmless.
std::int32_t CellIndex::slot(double x) const {
  const double position = (x - start_) * slots_per_unit_;
  const double from_zero = position > 0.0 ? position : 0.0;
  return static_cast<std::int32_t>(from_zero < last_slot_ ? from_zero : last_slot_);
}

Interval CellIndex::bounds(std::size_t cell) const {
  return {cell > 0 ? breaks_[cell - 1] : -HUGE_VAL, cell < count_ ? breaks_[cell] : HUGE_VAL};
}

void CellIndex::locate(const double* x, std::size_t n, std::uint32_t* cell) const {
  const std::uint32_t* table = breaks_before_.data();
  const double* breaks = breaks_.data();
  for (std::size_t i = 0; i < n; ++i) cell[i] = slot(x[i]);
  if (first_step_ == 1) {
    for (std::size_t i = 0; i < n; ++i) {
      const std::uint32_t first = table[cell[i]];
      cell[i] = first + (x[i] >= breaks[first] ? 1 : 0);
    }
    return;
  }
  for (std::size_t i = 0; i < n; ++i) cell[i] = table[cell[i]];
  for (std::uint32_t step = first_step_; step > 0; step /= 2) {
    const double* last = breaks + step - 1;
    for (std::size_t i = 0; i < n; ++i) cell[i] += step & -std::uint32_t{x[i] >= last[cell[i]]};
  }
}

std::uint32_t CellIndex::locate(double x) const {
  std::uint32_t cell = 0;
  locate(&x, 1, &cell);
  return cell;
}

std::ptrdiff_t CellIndex::common_cell(const double* x, std::size_t n) const {
  const std::uint32_t cell = locate(x[0]);
  const auto [lower, upper] = bounds(cell);
  const bool likely = x[n - 1] >= lower && x[n - 1] < upper;
  return likely && simd::kernels().all_within(x, n, lower, upper) ? std::ptrdiff_t{cell} : -1;
}

}  // namespace fastcurve::core
