// The sums behind the residual and total sums of squares of any curve.
#pragma once

#include "simd/kernels/row_reader.hpp"

namespace fastcurve::simd {
namespace {

// Against scaled y, which is near 1, so small a residual is the rounding of the fitted value. A
// huge weight must not turn it into the whole sum.
constexpr double kRoundingOfCurve = 0x1p-50;

void residual_sums(const Tile& tile, const double* fitted, const ResidualTask& task, double* sums,
                   Extent& extent) {
  const std::size_t whole = tile.n - tile.n % kLanes;
  double last[kLanes];
  copy_padded(fitted + whole, tile.n - whole, last, kLanes, 0.0);
  const double* values = whole > 0 ? fitted : last;
  const double level = task.level * task.y_scale;
  read_in_groups<kLanes>(tile, task.inside, task.w_scale, [&](auto reader) {
    Vec total[4] = {};
    for (std::size_t at = 0; at < reader.size(); at += kLanes) {
      const RowVectors row = reader.read(at);
      const Vec y = row.y * task.y_scale;
      const Vec d = y - level;
      const Vec miss = y - load(values + at) * task.y_scale;
      const Vec r = ((row.w == 0.0) | (magnitude(miss) <= kRoundingOfCurve)) ? Vec{} : miss;
      total[0] += row.w;
      total[1] += row.w * d;
      total[2] += row.w * d * d;
      total[3] += row.w * r * r;
    }
    for (int k = 0; k < 4; ++k) sums[k] += sum_lanes(total[k]);
    reader.report(extent);
    values = last;
  });
}

}  // namespace
}  // namespace fastcurve::simd
