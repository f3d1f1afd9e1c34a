#include "drivers/reweighting/backing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "drivers/reweighting/window.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core {
namespace {

// The chance that outliers form a run anywhere in the data.
constexpr double kChanceOfRun = 1e-4;
// No row is judged by rows further off than this.
constexpr std::ptrdiff_t kFarthestNeighbour = 63;

/// One row, and the rows about it by their offsets.
struct Vicinity {
  const double* x;
  const double* y;
  const double* z;
  std::ptrdiff_t before;  // how many rows there are to each side
  std::ptrdiff_t after;
  double scale;    // of z
  double y_scale;  // of this row's y

  bool holds(std::ptrdiff_t k) const {
    return k >= -before && k <= after && std::abs(k) <= kFarthestNeighbour;
  }
};

/// Whether values[0] is within the window about the median of the `count` rows nearest to it, under
/// `scale` or the spread that two thirds of them reach (Hampel's test). A spike on the flank of a
/// peak is not.
bool blends_in(const Vicinity& about, const double* values, std::ptrdiff_t count, double scale) {
  std::array<double, kFarthestNeighbour> scratch;
  count = std::min({count | 1, about.before + about.after + 1, kFarthestNeighbour});
  const double* first =
      values + std::min(-std::min(about.before, count / 2), about.after + 1 - count);
  const double middle = median(first, static_cast<std::size_t>(count), scratch.data());
  const double distance = std::abs(values[0] - middle) / kNoWeightFrom;
  const auto as_far = [&](double value) {
    return std::abs(value - middle) >= kNormalQuartile * distance;
  };
  return distance <= scale || 3 * std::count_if(first, first + count, as_far) >= 2 * count;
}

/// Whether the row is on a hill of y, or in a dip, of at least `run` rows, whose sides are slopes.
/// Those of a burst are cliffs.
bool is_on_hill(const Vicinity& about, std::ptrdiff_t run) {
  const auto height = [&](std::ptrdiff_t k) { return about.z[0] > 0.0 ? about.y[k] : -about.y[k]; };
  std::ptrdiff_t top = 0;
  for (const int way : {-1, 1}) {
    while (about.holds(top + way) && height(top + way) > height(top)) top += way;
  }
  std::ptrdiff_t count = 1;
  for (const int way : {-1, 1}) {
    if (!about.holds(top + way)) continue;
    double steepest = 0.0;
    std::ptrdiff_t foot = top;
    for (; about.holds(foot + way) && height(foot + way) < height(foot); foot += way)
      steepest = std::max(steepest, height(foot) - height(foot + way));
    const double rest = height(top) - height(foot) - steepest;
    if (!(rest > kFullWeightUpTo * about.y_scale && kMostBelieved * rest > 2.0 * steepest))
      return false;
    for (std::ptrdiff_t k = top + way; k != foot; k += way)
      count += kMostBelieved * (height(k) - height(foot)) > steepest ? 1 : 0;
  }
  return count >= run;
}

}  // namespace

std::size_t unlikely_run(std::size_t n, double share) {
  const auto rows = static_cast<double>(n);
  const double length = std::log(kChanceOfRun / rows) / std::log(std::clamp(share, 1e-9, 0.5));
  return std::max<std::size_t>(3, static_cast<std::size_t>(std::ceil(length)));
}

bool is_backed(const Sequence& rows, std::size_t i, double scale, std::size_t run,
               double sentinel) {
  const auto root = [&](std::ptrdiff_t k) {
    return rows.root_w != nullptr ? (rows.root_w + i)[k] : 1.0;
  };
  const Vicinity about{rows.x + i,
                       rows.y + i,
                       rows.z + i,
                       static_cast<std::ptrdiff_t>(i),
                       static_cast<std::ptrdiff_t>(rows.size - 1 - i),
                       scale,
                       scale / root(0)};
  const auto curve = [&](std::ptrdiff_t k) { return about.y[k] - about.z[k] / root(k); };
  if (about.y[0] == sentinel || !std::isfinite(about.z[0])) return false;
  const auto unlikely = static_cast<std::ptrdiff_t>(run);
  const auto enough = static_cast<std::ptrdiff_t>(
      std::max(run, std::min(rows.size / (2 * kLongerThanBurst), kLongerThanBurst)));
  const double miss = std::abs(about.z[0]) / root(0);

  // A neighbour agrees if the curve misses it too, or if its y is near, as beside a jump.
  const auto agrees = [&](std::ptrdiff_t k) {
    return kMostBelieved * std::abs(about.z[k]) >= std::abs(about.z[0]) ||
           std::abs(about.y[k] - about.y[0]) <= 0.5 * miss;
  };
  std::ptrdiff_t count = 1;
  std::ptrdiff_t replicates = 1;
  int inward = 0;  // not zero if the run reaches an end of the data
  for (const int way : {-1, 1}) {
    std::ptrdiff_t k = way;
    for (; about.holds(k) && std::abs(k) < 2 * enough && (agrees(k) || about.y[k] == sentinel);
         k += way) {
      count += about.y[k] != sentinel ? 1 : 0;
      replicates += about.y[k] != sentinel && about.x[k] == about.x[0] ? 1 : 0;
    }
    if (!about.holds(k)) inward -= way;
  }
  if (count >= enough || replicates >= unlikely) {
    const std::ptrdiff_t width = std::min(count, enough);
    if (blends_in(about, about.z, width, about.scale) ||
        blends_in(about, about.y, width, about.y_scale))
      return true;
  }
  if (unlikely <= static_cast<std::ptrdiff_t>(kLongerThanBurst) && is_on_hill(about, unlikely))
    return true;

  // Past the last row that it fits, a curve may be wrong by as much as it changes.
  for (std::ptrdiff_t k = inward; k != 0 && std::abs(k) < enough && about.holds(k); k += inward) {
    if (std::abs(about.z[k]) > kFullWeightUpTo * scale) continue;
    return miss <= 2.0 * std::abs(curve(0) - curve(k));
  }
  return false;
}

}  // namespace fastcurve::core
