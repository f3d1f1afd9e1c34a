#include "drivers/reweighting/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "fastcurve/core/block_medians.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core {
namespace {

// With a fifth of the rows bad, the median of 25 fails once in 3,000 blocks. Short data must make
// do with fewer, to leave enough blocks to show its shape.
constexpr std::size_t kLeastBlock = 3;
constexpr std::size_t kUsualBlock = 25;
constexpr std::size_t kGlobalBlock = 51;  // no detail to keep, and up to a third may be bad
constexpr std::size_t kLeastBlocks = 10;
// A few neighbours are two cells, and many are six. Seven of ten rows are bad by chance once in
// 100,000 pairs of cells if a tenth of all are, and once in 1,000 if a fifth are.
constexpr std::size_t kUsualCell = 5;
constexpr std::size_t kCellsOfMany = 6;
constexpr double kNearlyAll = 0.7;
constexpr std::size_t kClosest = 3;  // to each side
// The closest neighbours are believed up to this many times the misfit that more of them show.
constexpr double kMostFollowed = 2.5;
// At a smooth summit, they miss by about this share of what a block of 25 does.
constexpr double kMisfitLeft = 0.08;
constexpr double kMost = 0.6;
// A lean is the size that nearly all of the neighbours exceed; the largest may be several times it.
constexpr double kLeanToMisfit = 2.0;
// Noise alone gives a lean of under half, and a size that most exceed of under 1.5, standard
// deviations.
constexpr double kLeastLean = 0.5;
constexpr double kLeastSpread = 1.5;
// In standard deviations: noise does not carry a row from so far off to so near the curve.
constexpr double kFarLean = 5.0;
constexpr double kOnCurve = 2.0;
// A real peak keeps nearly all of its rows, so losing this share of them is cause for a second
// look.
constexpr double kContested = 0.25;

/// More rows mean more chances of an unlucky block, and narrower detail that many rows support.
std::size_t grown(std::size_t usual, std::size_t n) {
  constexpr double kUsualRows = 2000.0;
  return static_cast<std::size_t>(usual * std::pow(std::max(1.0, n / kUsualRows), 0.2));
}

/// The size that this share of the values exceeds, if that is above `least`, or else zero.
template <class Size>
double exceeded(const double* z, std::size_t n, double share, double least, const Size& size) {
  const auto needed = static_cast<std::size_t>(std::ceil(share * n));
  std::size_t count = 0;
  for (std::size_t i = 0; i < n; ++i) count += size(z[i]) > least ? 1 : 0;
  if (count < needed) return 0.0;
  std::vector<double> sizes(n);
  for (std::size_t i = 0; i < n; ++i) sizes[i] = size(z[i]);
  std::nth_element(sizes.begin(), sizes.end() - needed, sizes.end());
  return std::min(sizes[n - needed], std::numeric_limits<double>::max() / kLeanToMisfit);
}

/// How far nearly all of the residuals lie to this side. A curve that is far off misses every row
/// of a stretch, while a chance cluster of outliers has good rows in between.
double lean(const double* z, std::size_t n, double side, double scale) {
  const double size =
      exceeded(z, n, kNearlyAll, kLeastLean * scale, [side](double v) { return side * v; });
  if (size <= kFarLean * scale) return size;
  std::size_t missed = 0;
  for (std::size_t i = 0; i < n; ++i) {
    missed = std::abs(z[i]) > kOnCurve * scale ? missed + 1 : 0;
    if (missed >= kNearlyAll * n) return size;
  }
  return 0.0;
}

std::shared_ptr<const Curve> misfit_steps(OrderedRows& rows, double scale, double share) {
  const std::vector<std::size_t> cuts = rows.cut(grown(kUsualCell, rows.size()));
  const std::size_t cells = cuts.size() - 1;
  const double* z = rows.z();
  std::vector<double> misfit(cells);
  // Calls measure(z, n) on runs of `span` cells that overlap by half, and keeps each cell's
  // largest.
  const auto slide = [&](std::size_t span, const auto& measure) {
    for (std::size_t next = 0; span <= cells && next + span / 2 < cells; next += span / 2) {
      const std::size_t first = std::min(next, cells - span);
      const double found = share * measure(z + cuts[first], cuts[first + span] - cuts[first]);
      for (std::size_t c = first; found > 0.0 && c < first + span; ++c)
        misfit[c] = std::max(misfit[c], found);
    }
  };
  for (const double side : {-1.0, 1.0}) {
    slide(2, [&](const double* values, std::size_t n) {
      return kLeanToMisfit * lean(values, n, side, scale);
    });
  }
  slide(kCellsOfMany, [&](const double* values, std::size_t n) {
    return kLeanToMisfit *
           exceeded(values, n, kMost, kLeastSpread * scale, [](double v) { return std::abs(v); });
  });

  const double* x = rows.x();
  Pieces steps{0, {}, {x[0]}, {misfit[0]}, 1.0};
  for (std::size_t c = 1; c < cells; ++c) {
    if (misfit[c] == misfit[c - 1]) continue;
    steps.breaks.push_back(x[cuts[c]]);
    steps.origins.push_back(x[cuts[c]]);
    steps.coef.push_back(misfit[c]);
  }
  if (steps.breaks.empty() && misfit[0] == 0.0) return nullptr;
  return std::make_shared<PiecewisePolynomial>(std::move(steps),
                                               Interval{x[0], x[rows.size() - 1]});
}

}  // namespace

std::shared_ptr<const Curve> median_curve(OrderedRows& rows, Flexibility flexibility) {
  const std::size_t usual = flexibility == Flexibility::global ? kGlobalBlock : kUsualBlock;
  const std::size_t n = rows.size();
  const std::size_t block = std::clamp(n / kLeastBlocks, kLeastBlock, grown(usual, n)) | 1U;
  const BlockMedians centres = block_medians({{rows.x(), n}, {rows.y(), n}},
                                             [block](std::size_t count) { return count / block; });
  Pieces pieces = centres.x.size() > 1 ? join_vertices(centres.x, centres.y)
                                       : Pieces{0, {}, centres.x, centres.y, 1.0};
  return std::make_shared<PiecewisePolynomial>(std::move(pieces), centres.domain);
}

std::shared_ptr<const Curve> find_misfit(OrderedRows& rows, double scale) {
  return misfit_steps(rows, scale, 1.0);
}

std::vector<std::size_t> unsupported_rows(OrderedRows& rows, const Curve& medians, double scale) {
  const std::size_t n = rows.size();
  const std::size_t span = std::min(n, 2 * grown(kUsualCell, n) + 1);
  const double* u = rows.u();
  rows.find_residuals(medians);
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < n; ++i) {
    if (std::abs(rows.z()[i]) <= kFarLean * scale || u[i] == 0.0) continue;
    const double* first = u + std::min(i - std::min(i, span / 2), n - span);
    if (std::count(first, first + span, 0.0) >= kContested * span) found.push_back(i);
  }
  return found;
}

std::shared_ptr<const Curve> follow_neighbours(OrderedRows& rows, double scale) {
  auto left = misfit_steps(rows, scale, kMisfitLeft);
  if (!left) return left;
  const std::size_t n = rows.size();
  const double* x = rows.x();
  double* z = rows.z();
  std::vector<double> shift(n);
  left->evaluate(x, n, shift.data());
  std::vector<double> scratch;
  for (std::size_t begin = 0, end = 0; begin < n; begin = end) {
    while (end < n && x[end] == x[begin]) ++end;
    if (shift[begin] == 0.0) continue;
    // Ties are in order of y, so a run of them is judged as a whole.
    const std::size_t count = std::min(n, end - begin + 2 * kClosest);
    const std::size_t first = std::min(begin - std::min(begin, kClosest), n - count);
    scratch.resize(count);
    const double local = median(z + first, count, scratch.data());
    const bool believed = std::abs(local) <= shift[begin] * (kMostFollowed / kMisfitLeft);
    std::fill(shift.begin() + begin, shift.begin() + end, believed ? local : 0.0);
  }
  for (std::size_t i = 0; i < n; ++i) z[i] -= shift[i];
  return left;
}

}  // namespace fastcurve::core
