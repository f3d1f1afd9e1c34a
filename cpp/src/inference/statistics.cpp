#include "inference/statistics.hpp"

#include <array>
#include <limits>
#include <optional>

#include "rows/sums.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Below this, n - edf is the rounding error of edf.
constexpr double kNoFreedom = 1e-9;
constexpr std::size_t kSampleRows = 64;

/// Checks every row, and gives the one with the largest |y| and the heaviest.
Points extremes(const Rows& rows) {
  Points found;
  Points points;
  rows.for_each_tile(0, rows.size(), [&](const simd::Tile& tile, std::size_t first_row) {
    points = found;
    rows.append_checked(tile, first_row, points);
    if (points.size() == 0) return;
    const std::size_t heaviest =
        std::max_element(points.w.begin(), points.w.end()) - points.w.begin();
    found.clear();
    for (const std::size_t at : {largest_y(points), heaviest}) {
      found.push_back(points.x[at], points.y[at], points.w[at]);
    }
  });
  return found;
}

std::optional<Statistics> measure_with(const Curve& curve, const Rows& rows, double edf,
                                       const Points& typical) {
  if (typical.size() == 0) return std::nullopt;
  const std::size_t heaviest =
      std::max_element(typical.w.begin(), typical.w.end()) - typical.w.begin();
  const simd::ResidualTask task{typical.y[heaviest], unit_scale(typical.y[largest_y(typical)]),
                                unit_scale(typical.w[heaviest]), typical.x[heaviest]};
  const Sums sums = sum_chunks(rows, 2.0, [&](std::size_t begin, std::size_t end) {
    Sums part(4, task.inside);
    std::array<double, Rows::kTileRows> fitted;
    rows.for_each_tile(begin, end, [&](const simd::Tile& tile, std::size_t) {
      std::array<double, 4> terms{};
      curve.evaluate_tile(tile.x, tile.n, fitted.data());
      simd::kernels().residual_sums(tile, fitted.data(), task, terms.data(), part.extent);
      part.take(terms.data());
    });
    return part;
  });
  if (!sums.finite()) return std::nullopt;
  const int exponent =
      rows.weight_exponent() - exponent_of(task.w_scale) - 2 * exponent_of(task.y_scale);
  const Wide offset(sums.values[1]);
  const Wide total = Wide(sums.values[2]) - offset * offset / Wide(sums.values[0]);
  return make_statistics(static_cast<std::int64_t>(sums.extent.count),
                         ldexp(Wide(sums.values[3]), exponent), ldexp(total, exponent), edf,
                         rows.data().weighting);
}

}  // namespace

Wide residual_variance(std::int64_t n, const Wide& rss, double edf) {
  const double freedom = static_cast<double>(n) - edf;
  return freedom > kNoFreedom ? rss / freedom : Wide(std::numeric_limits<double>::quiet_NaN());
}

Statistics make_statistics(std::int64_t n, const Wide& rss, const Wide& total, double edf,
                           Weighting weighting) {
  return {n,
          static_cast<double>(rss),
          edf,
          static_cast<double>(sqrt(residual_variance(n, rss, edf))),
          total > 0.0 ? static_cast<double>(1.0 - rss / total) : 1.0,
          weighting};
}

Statistics measure(const Curve& curve, const Data& data, double edf) {
  const Rows rows(data);
  std::optional<Statistics> found =
      measure_with(curve, rows, edf, rows.sample(std::min(kSampleRows, rows.size())));
  if (found) return *found;
  const Points typical = extremes(rows);
  if (typical.size() == 0) refuse_no_rows(data);
  found = measure_with(curve, rows, edf, typical);
  if (!found) refuse<Undetermined>("the residuals are too large for double precision");
  return *found;
}

}  // namespace fastcurve::core
