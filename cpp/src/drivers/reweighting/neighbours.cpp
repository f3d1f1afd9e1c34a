#include "drivers/reweighting/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "drivers/reweighting/backing.hpp"
#include "drivers/reweighting/window.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "ranks/select.hpp"
#include "rows/reduce.hpp"

namespace fastcurve::core {
namespace {

/// The misfit of the rows [begin, end).
struct Stretch {
  std::size_t begin;
  std::size_t end;
  double misfit;
};

/// The standard deviation that the nearer quartile of the residuals implies, if that is clearly
/// above `scale`, or else zero. A peak or a shifted stretch moves only one quartile outward.
double wider_noise(const double* z, std::size_t n, double scale) {
  const double clearly = (1.0 + 3.0 / std::sqrt(static_cast<double>(n))) * kNormalQuartile * scale;
  const std::size_t quarter = (n + 3) / 4;
  double above = 0.0;
  double below = 0.0;
  for (std::size_t i = 0; i < n; ++i) {
    above += z[i] > clearly ? 1.0 : 0.0;
    below += z[i] < -clearly ? 1.0 : 0.0;
  }
  if (n < 2 * kLongerThanBurst || std::min(above, below) < static_cast<double>(quarter)) return 0.0;
  std::vector<double> ranked(z, z + n);
  const auto lower = ranked.begin() + static_cast<std::ptrdiff_t>(quarter - 1);
  const auto upper = ranked.end() - static_cast<std::ptrdiff_t>(quarter);
  std::nth_element(ranked.begin(), lower, ranked.end());
  std::nth_element(lower + 1, upper, ranked.end());
  return std::min(-*lower, *upper) / kNormalQuartile;
}

/// Whether each row is backed by those of other cycles; empty if there is no period.
std::vector<bool> backed_in_cycle(OrderedRows& rows, const Neighbours& neighbours, double scale) {
  const auto& [phases, order] = rows.cycle();
  const std::size_t n = order.size();
  const double sentinel = neighbours.ties.sentinel;
  std::vector<double> z(n);
  std::vector<double> y(n);  // less the trend
  for (std::size_t k = 0; k < n; ++k) {
    z[k] = rows.z()[order[k]];
    y[k] = rows.y()[order[k]] == sentinel ? sentinel : z[k];
  }
  const Sequence by_phase{phases.data(), y.data(), z.data(), nullptr, n};
  std::vector<bool> backed(n);
  for (std::size_t k = 0; k < n; ++k) {
    backed[order[k]] = std::abs(z[k]) > kFullWeightUpTo * scale &&
                       is_backed(by_phase, k, scale, neighbours.run, sentinel);
  }
  return backed;
}

/// Joins stretches that share an x, or that touch and are alike.
void append(std::vector<Stretch>& stretches, const Stretch& next, const double* x) {
  if (!(next.misfit > 0.0) || next.begin == next.end) return;
  if (!stretches.empty()) {
    Stretch& last = stretches.back();
    const bool alike = next.misfit <= last.misfit && next.misfit > 0.75 * last.misfit;
    if (x[last.end - 1] == x[next.begin] || (last.end == next.begin && alike)) {
      last = {last.begin, next.end, std::max(last.misfit, next.misfit)};
      return;
    }
  }
  stretches.push_back(next);
}

std::shared_ptr<const Curve> as_steps(const std::vector<Stretch>& stretches, const double* x,
                                      std::size_t n) {
  if (stretches.empty()) return nullptr;
  Pieces steps{0, {}, {x[0]}, {0.0}, 1.0};
  // From the row's x on, and from halfway to the x before it.
  const auto step_at = [&](std::size_t row, double misfit) {
    if (row > 0) {
      const double middle = midpoint(x[row - 1], x[row]);
      const double place = middle > x[row - 1] ? middle : x[row];
      if (steps.breaks.empty() || place > steps.breaks.back()) {
        steps.breaks.push_back(place);
        steps.origins.push_back(place);
        steps.coef.push_back(0.0);
      }
    }
    steps.coef.back() = misfit;
  };
  for (const Stretch& stretch : stretches) {
    step_at(std::lower_bound(x, x + stretch.begin, x[stretch.begin]) - x, stretch.misfit);
    const std::size_t end = std::upper_bound(x + stretch.end, x + n, x[stretch.end - 1]) - x;
    if (end < n) step_at(end, 0.0);
  }
  return std::make_shared<PiecewisePolynomial>(std::move(steps), Interval{x[0], x[n - 1]});
}

}  // namespace

std::shared_ptr<const Curve> find_misfit(OrderedRows& rows, const Neighbours& neighbours,
                                         const Robustness& rule) {
  if (rule.reach == HUGE_VAL) return nullptr;
  const double* z = rows.z();
  // Long enough that outliers seldom fill a quarter of it on both sides.
  const auto block =
      std::max({4 * kLongerThanBurst, neighbours.run * neighbours.run / 2,
                static_cast<std::size_t>(8.0 * std::cbrt(static_cast<double>(rows.size())))});
  const double most_noise = neighbours.ties.piled ? HUGE_VAL : kMostBelieved * rule.reach;
  const Sequence along_x{rows.x(), rows.y(), z, rows.root_w(), rows.size()};
  const std::vector<bool> in_cycle =
      neighbours.heeded ? backed_in_cycle(rows, neighbours, rule.reach) : std::vector<bool>();
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    std::vector<Stretch> found;
    const std::size_t blocks = std::max<std::size_t>(1, (end - begin) / block);
    for (std::size_t b = 0, from = begin; b < blocks; ++b) {
      const std::size_t to = begin + (b + 1) * (end - begin) / blocks;
      const double noise = std::min(wider_noise(z + from, to - from, rule.reach), most_noise);
      const double scale = std::max(noise, rule.reach);
      for (std::size_t i = from; neighbours.heeded && i < to; ++i) {
        if (std::abs(z[i]) <= kFullWeightUpTo * scale ||
            !((!in_cycle.empty() && in_cycle[i]) ||
              is_backed(along_x, i, scale, neighbours.run, neighbours.ties.sentinel))) {
          continue;
        }
        append(found, {from, i, noise}, rows.x());
        append(found, {i, i + 1, std::abs(z[i]) / (kFullWeightUpTo - 0.5)}, rows.x());
        from = i + 1;
      }
      append(found, {std::exchange(from, to), to, noise}, rows.x());
    }
    return found;
  };
  const auto join = [&](std::vector<Stretch>& all, const std::vector<Stretch>& more) {
    for (const Stretch& stretch : more) append(all, stretch, rows.x());
  };
  return as_steps(reduce(rows.size(), 3.0, of_range, join), rows.x(), rows.size());
}

}  // namespace fastcurve::core
