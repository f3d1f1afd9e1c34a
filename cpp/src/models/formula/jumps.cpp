#include <algorithm>
#include <cmath>

#include "models/formula/draws.hpp"
#include "models/formula/search.hpp"

namespace fastcurve::formula {
namespace {

// The misfit is rough from row to row, so each level of the ladder looks this far to both sides.
constexpr std::ptrdiff_t kStepsEachWay = 8;

}  // namespace

bool place_jumps(const Problem& problem, const Rules& rules, const core::Points& rows,
                 const Sample& sample, const Triangle& t, Descent& descent, Candidate& candidate) {
  bool moved = false;
  const auto n = static_cast<std::ptrdiff_t>(rows.size());
  for (const Rule& rule : rules.rules) {
    if (!rule.is_jump || rule.levers.size() != 1) continue;
    const int j = rule.levers.front().parameter;
    if (t.norm[std::find(problem.order.begin(), problem.order.end(), j) - problem.order.begin()] !=
        0.0) {
      continue;  // the formula has a slope in it after all
    }
    Draws draws(problem, rules, rows.x, 0.0);
    const auto before_row = [&](std::ptrdiff_t i) {
      Candidate trial = candidate;
      draws.cancel_at(rule, 0.5 * rows.x[i - 1] + 0.5 * rows.x[i], trial.values);
      return trial;
    };
    std::ptrdiff_t at = 1;
    double nearest = HUGE_VAL;
    for (std::ptrdiff_t i = 1; i < n; ++i) {
      if (rows.x[i - 1] == rows.x[i]) continue;
      const double distance = std::abs(before_row(i).values[j] - candidate.values[j]);
      if (distance < nearest) at = i;
      nearest = std::min(nearest, distance);
    }
    for (std::ptrdiff_t step = n / (2 * kStepsEachWay) + 1; step > 0;
         step = step == 1 ? 0 : (step + 3) / 4) {
      const std::ptrdiff_t centre = at;
      for (std::ptrdiff_t k = -kStepsEachWay; k <= kStepsEachWay; ++k) {
        std::ptrdiff_t i = centre + k * step;
        while (i >= 1 && i < n && rows.x[i - 1] == rows.x[i]) ++i;
        if (i < 1 || i >= n) continue;
        core::poll_interrupt();
        Candidate trial = before_row(i);
        if (!problem.allows(j, trial.values[j])) continue;
        descent.project(sample, trial);
        if (!(trial.misfit <= candidate.misfit * (1.0 + 1e-9))) continue;
        moved = moved || trial.misfit < candidate.misfit * (1.0 - 1e-9);
        candidate = trial;
        at = i;
      }
    }
  }
  return moved;
}

}  // namespace fastcurve::formula
