#include "models/formula/sums.hpp"

#include "simd/kernels/vector.hpp"

namespace fastcurve::formula {
namespace {

using namespace simd;

void residuals(const Tile& rows, const double* fitted, double w_scale, double* residual,
               double* weight) {
  const double* const y = rows.y;
  const double* const w = rows.w;
  const std::size_t whole = rows.n / kLanes * kLanes;
  for (std::size_t i = 0; i < whole; i += kLanes) {
    store(residual + i, load(y + i) - load(fitted + i));
    store(weight + i, w != nullptr ? load(w + i) * w_scale : splat(w_scale));
  }
  if (whole == rows.n) return;
  store(residual + whole, Vec{});
  store(weight + whole, Vec{});
  for (std::size_t i = whole; i < rows.n; ++i) {
    residual[i] = y[i] - fitted[i];
    weight[i] = w != nullptr ? w[i] * w_scale : w_scale;
  }
}

/// The products of the columns [row, row + Rows) with [first, first + Columns); with `Half`, which
/// needs row = first, only those on and under the diagonal.
template <int Rows, int Columns, bool Half>
void block(const double* const* columns, int count, int row, int first, const double* weight,
           std::size_t n, double* gram) {
  Vec sums[Rows][Columns];
  for (int i = 0; i < Rows; ++i) {
    for (int j = 0; j < (Half ? i + 1 : Columns); ++j) sums[i][j] = Vec{};
  }
  for (std::size_t at = 0; at < n; at += kLanes) {
    for (int i = 0; i < Rows; ++i) {
      const Vec weighted = load(columns[row + i] + at) * load(weight + at);
      for (int j = 0; j < (Half ? i + 1 : Columns); ++j) {
        sums[i][j] += weighted * load(columns[first + j] + at);
      }
    }
  }
  for (int i = 0; i < Rows; ++i) {
    for (int j = 0; j < (Half ? i + 1 : Columns); ++j) {
      gram[first + j + (row + i) * count] += sum_lanes(sums[i][j]);
    }
  }
}

void products(const double* const* columns, int count, const double* weight, std::size_t n,
              double* gram) {
  constexpr int kSide = 5;
  using Block = decltype(&block<1, 1, true>);
  constexpr Block kHalves[kSide] = {block<1, 1, true>, block<2, 2, true>, block<3, 3, true>,
                                    block<4, 4, true>, block<5, 5, true>};
  for (int first = 0; first < count; first += kSide) {
    const int side = count - first < kSide ? count - first : kSide;
    kHalves[side - 1](columns, count, first, first, weight, n, gram);
    int row = first + side;
    for (; row + 1 < count; row += 2)
      block<2, kSide, false>(columns, count, row, first, weight, n, gram);
    if (row < count) block<1, kSide, false>(columns, count, row, first, weight, n, gram);
  }
}

double weigh(const double* from, const double* weight, std::size_t n, double* to) {
  Vec largest{};
  Vec zero_if_finite{};
  for (std::size_t i = 0; i < n; i += kLanes) {
    const Vec value = load(from + i) * square_root(load(weight + i));
    store(to + i, value);
    largest = max(magnitude(value), largest);
    zero_if_finite += value * 0.0;
  }
  double result = sum_lanes(zero_if_finite) == 0.0 ? 0.0 : HUGE_VAL;
  for (int k = 0; k < kLanes; ++k) result = lane(largest, k) > result ? lane(largest, k) : result;
  return result;
}

double dot(const double* a, const double* b, std::size_t n) {
  Vec even{};
  Vec odd{};
  std::size_t i = 0;
  for (; i + kLanes < n; i += 2 * kLanes) {
    even += load(a + i) * load(b + i);
    odd += load(a + i + kLanes) * load(b + i + kLanes);
  }
  if (i < n) even += load(a + i) * load(b + i);
  return sum_lanes(even + odd);
}

void reflect(double* tiles, const double* scales, int count, std::size_t n, double* r) {
  for (int j = 0; j < count; ++j) {
    double* const column = tiles + j * kTile;
    for (std::size_t i = 0; i < n; i += kLanes) store(column + i, load(column + i) * scales[j]);
  }
  for (int j = 0; j < count; ++j) {
    const double* const v = tiles + j * kTile;
    const double below = dot(v, v, n);
    if (below < 0x1p-900) continue;  // nothing, beside a column whose largest entry is near 1
    double& pivot = r[j + j * count];
    const double length = copysign(sqrt(pivot * pivot + below), pivot);
    const double head = pivot + length;
    const double gain = 1.0 / (length * head);
    pivot = -length;
    for (int k = j + 1; k < count; ++k) {
      double* const column = tiles + k * kTile;
      const double share = gain * (head * r[j + k * count] + dot(v, column, n));
      r[j + k * count] -= share * head;
      for (std::size_t i = 0; i < n; i += kLanes) {
        store(column + i, load(column + i) - share * load(v + i));
      }
    }
  }
}

}  // namespace

const SumKernels FASTCURVE_FOR_ISA(sum_kernels) = {residuals, products, weigh, reflect};

}  // namespace fastcurve::formula
