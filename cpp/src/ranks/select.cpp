// Quickselect that keeps only the wanted side, without branches: std::nth_element mispredicts half
// of its comparisons, which makes it several times slower.
#include "ranks/select.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "simd/kernels.hpp"

namespace fastcurve::core {
namespace {

constexpr std::size_t kSortBelow = 8;
// Bad pivots for this many rounds hand over to std::nth_element, which bounds the worst case.
constexpr int kMostRounds = 48;

double middle_of(double a, double b, double c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// A value whose rank is likely a little beyond `rank`, seen from the nearer end: the side that is
/// kept is then the short one.
double choose_pivot(const double* values, std::size_t n, std::size_t rank) {
  constexpr std::size_t kSample = 63;
  if (n < 16 * kSample) return middle_of(values[n / 6], values[n / 2], values[n - 1 - n / 6]);
  std::array<double, kSample> sample;
  for (std::size_t i = 0; i < kSample; ++i) sample[i] = values[i * (n / kSample) + i % 16];
  const std::size_t expected = rank * kSample / n;
  const std::size_t at = 2 * rank < n ? expected + 3 : expected - 3;
  std::nth_element(sample.begin(), sample.begin() + at, sample.end());
  return sample[at];
}

template <class Keep>
void keep_if(const double* from, std::size_t n, double* to, const Keep& keep) {
  for (std::size_t i = 0; i < n; ++i) {
    const double value = from[i];
    *to = value;
    to += keep(value) ? 1 : 0;
  }
}

}  // namespace

double median(const double* values, std::size_t n, double* scratch) {
  const bool even = n % 2 == 0;
  std::size_t rank = (n - 1) / 2;  // of the lower middle value, among those still kept
  double above = HUGE_VAL;         // the least value dropped from the top
  for (int round = 0; n >= kSortBelow && round < kMostRounds; ++round) {
    const double pivot = choose_pivot(values, n, rank);
    const auto [less, greater] = simd::kernels().count_around(values, n, pivot);
    if (rank < less) {
      keep_if(values, n, scratch, [pivot](double value) { return value < pivot; });
      n = less;
      above = pivot;
    } else {
      const std::size_t first_greater = n - greater;
      if (rank + (even ? 1 : 0) < first_greater) return pivot;
      keep_if(values, n, scratch, [pivot](double value) { return value > pivot; });
      if (rank < first_greater) {
        return midpoint(pivot, greater > 0 ? *std::min_element(scratch, scratch + greater) : above);
      }
      rank -= first_greater;
      n = greater;
    }
    values = scratch;
  }
  if (values != scratch) std::copy(values, values + n, scratch);
  std::nth_element(scratch, scratch + rank, scratch + n);
  if (!even) return scratch[rank];
  if (rank + 1 < n) above = *std::min_element(scratch + rank + 1, scratch + n);
  return midpoint(scratch[rank], above);
}

}  // namespace fastcurve::core
