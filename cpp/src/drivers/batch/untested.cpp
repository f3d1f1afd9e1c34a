// Most series are untested only because their x is out of order. Sorting settles those far sooner
// than a fit of their own would.
#include <algorithm>
#include <cmath>

#include "drivers/batch/contents.hpp"
#include "ranks/sort_rows.hpp"
#include "rows/rows.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

bool is_plainly_textbook(const Accelerator& accelerator, std::size_t series, const Data& rows) {
  const auto n = static_cast<std::size_t>(accelerator.statistics(series).n);
  if (n < simd::kLeastTestedRows || n > simd::kMostSingleRows) return false;
  Points points = Rows(rows).all();
  sort_rows({points.x.data(), points.y.data(), points.w.data(), n});
  if (std::adjacent_find(points.x.begin(), points.x.end()) != points.x.end()) return false;
  std::vector<double> fitted(n);
  accelerator.evaluate(series, 1, points.x.data(), n, fitted.data());
  const double unit = 1.0 / accelerator.statistics(series).residual_std;
  simd::NoiseGate<double> gate;
  double about_zero = 0.0;
  for (std::size_t i = 0; i < n; ++i) {
    const double root = std::sqrt(points.w[i]);
    const double size = points.y[i] * root * unit;
    gate.add((points.y[i] - fitted[i]) * root * unit, root);
    about_zero += size * size;
  }
  return gate.sums.squares > about_zero * kBlurredShare && gate.evidence() <= kSafeEvidence;
}

}  // namespace

std::optional<Data> BatchContents::rows_to_test(std::size_t series) const {
  if (accelerator->verdict(series) != Verdict::untested) return std::nullopt;
  const Data rows = held->view(*entry_of(untested, series));
  if (noise == NoiseMode::automatic && is_plainly_textbook(*accelerator, series, rows)) {
    return std::nullopt;
  }
  return rows;
}

}  // namespace fastcurve::core
