// Each round draws a few trials, solves for the linear parameters of each, and descends from the
// best. After a fresh start, rounds redraw part of the current minimum: each term of a sum where
// the residuals point, then two terms at a time. When that stops helping, the search starts afresh.
#include "models/formula/search.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "models/formula/cells.hpp"
#include "models/formula/draws.hpp"

namespace fastcurve::formula {
namespace {

constexpr std::size_t kMostFinalists = 4;
constexpr double kCellsPerCycle = 6.0;
constexpr double kMostNanoseconds = 2e9;  // only huge formulas, or a million cycles, come to this

/// The effort, for k nonlinear parameters.
struct Budget {
  explicit Budget(int k)
      : cells(8 + 8 * static_cast<std::size_t>(std::min(k, 16))),
        trials(8 + 4 * std::min(k, 6)),
        least_rounds(std::min(1 + k * k + k * k * k / 8, 14 * k)),
        most_rounds((k == 3 || k == 4 ? 3 : 4) * least_rounds) {}

  std::size_t cells;  // even ones, and as many again where y varies
  int trials;         // in a round
  int least_rounds;
  int most_rounds;  // while the residuals show a pattern, or the best minimum was met only once
};

class Search {
 public:
  Search(const Problem& problem, const Rules& rules, const Cells& cells, double y_norm,
         Descent& descent)
      : problem_(problem),
        rules_(rules),
        means_(cells.means),
        noise_(cells.noise),
        sample_(Sample::of(means_, true, 1.0, y_norm)),
        descent_(descent),
        draws_(problem, rules, means_.x, means_.y[core::largest_y(means_)]),
        residuals_(means_.y) {
    const double median = value_at_share(means_.y, 0.5);
    for (std::size_t i = 0; i < means_.size(); ++i) residuals_[i] = means_.y[i] - median;
    point_at_residuals(of_data_);
    spread_ = y_norm * std::sqrt(of_data_.cumulative.back());
  }

  std::vector<Candidate> run(const Budget& budget, const Numbers& start, ParameterSet open,
                             std::vector<double> cycles) {
    of_data_.cycles = std::move(cycles);
    const int most = budget.most_rounds;
    for (int round = 0; round < (found_.empty() ? 4 * most : most); ++round) {
      if (round >= budget.least_rounds && is_settled()) break;
      if (round > 2 && descent_.work() > kMostNanoseconds) break;
      if (round > 2) core::poll_interrupt();
      // The best of many trials tends to lie in the widest basin, so some rounds are less choosy.
      const bool is_choosy = round < 3 || draws_.uniform() < 0.5;
      play_round(is_choosy ? budget.trials : budget.trials / 6, start, open);
    }
    if (found_.empty()) return {};
    // Within ten variances of the best, or as near as the means' own error may bring them.
    const double limit =
        std::hypot(1.05 * found_.front().misfit, 3.0 * std::min(noise_, found_.front().misfit));
    while (found_.back().misfit > limit) found_.pop_back();
    for (Candidate& finalist : found_) tidy(problem_, rules_, sample_, open, descent_, finalist);
    return std::move(found_);
  }

 private:
  bool is_settled() const {
    if (is_explained_ && meetings_ >= 2) return true;
    // Without noise, or with a formula that is not quite right, residuals always show a pattern.
    return fresh_meetings_ >= 4 && found_.front().misfit < 0.1 * spread_ && !cancels_;
  }

  void play_round(int trials, const Numbers& start, ParameterSet open) {
    const ParameterSet chosen = choose(open);
    const bool is_fresh = chosen == 0;
    const bool uses_data = is_fresh || failures_ >= rules_.groups.size();
    Candidate best{start};
    Candidate trial;
    for (int k = 0; k < trials; ++k) {
      trial.values = is_fresh ? start : current_.values;
      draws_.draw(is_fresh ? open : chosen, uses_data ? of_data_ : of_current_, trial.values);
      descent_.project(sample_, trial);
      if (trial.misfit < best.misfit) best = trial;
    }
    ++failures_;
    ++turn_;
    if (!std::isfinite(best.misfit)) return;
    descent_.minimise(sample_, Precision::rough, best);
    if (!std::isfinite(best.misfit)) return;
    if (is_fresh || best.misfit < (1.0 - 1e-3) * current_.misfit) adopt(best);
    keep(best, is_fresh);
  }

  /// What to redraw of the current minimum; nothing to start afresh.
  ParameterSet choose(ParameterSet open) {
    const std::vector<ParameterSet>& groups = rules_.groups;
    const std::size_t count = groups.size();
    const std::size_t patience = count > 1 ? 2 * count - 1 : 1;
    if (found_.empty() || failures_ >= patience || std::bitset<64>(open).count() <= 2) return 0;
    ParameterSet chosen = 0;
    if (count <= 1) {
      for (int j = 0; j < problem_.count; ++j) chosen |= draws_.uniform() < 0.6 ? only(j) : 0;
    } else {
      chosen = groups[turn_ % count];
      const auto other =
          1 + static_cast<std::size_t>(draws_.uniform() * static_cast<double>(count - 1));
      if (failures_ >= count && count > 2) chosen |= groups[(turn_ + other) % count];
    }
    return chosen & open;
  }

  void adopt(const Candidate& candidate) {
    current_ = candidate;
    failures_ = 0;
    find_residuals(candidate);
    point_at_residuals(of_current_);
    if (rules_.waves == 1) of_current_.cycles = of_data_.cycles;
    if (rules_.waves > 1) of_current_.cycles = find_cycles(means_.x, residuals_, means_.w).cycles;
  }

  void find_residuals(const Candidate& candidate) {
    descent_.jacobian().values(candidate.values.data(), means_.x.data(), means_.size(),
                               residuals_.data());
    for (std::size_t i = 0; i < means_.size(); ++i) residuals_[i] = means_.y[i] - residuals_[i];
  }

  /// Whether terms far larger than y cancel, as when two peaks merge to imitate a third shape.
  bool has_cancelling_terms(const Candidate& candidate) const {
    for (int k = 0; k < problem_.linear_count; ++k) {
      const double size =
          std::abs(candidate.values[problem_.order[k]]) * descent_.triangle().norm[k];
      if (size > 1.5 * sample_.y_norm) return true;
    }
    return false;
  }

  void keep(const Candidate& candidate, bool is_fresh) {
    // Rough descents to one minimum end this near to each other.
    const double slack = 1e-4 * candidate.misfit + 1e-13 * sample_.y_norm;
    auto place = found_.begin();
    while (place != found_.end() && place->misfit < candidate.misfit - slack) ++place;
    const bool is_best = place == found_.begin();
    if (place != found_.end() && place->misfit <= candidate.misfit + slack) {
      meetings_ += is_best ? 1 : 0;
      fresh_meetings_ += is_best && is_fresh ? 1 : 0;
      return;
    }
    found_.insert(place, candidate);
    if (found_.size() > kMostFinalists) found_.pop_back();
    if (!is_best) return;
    meetings_ = 1;
    fresh_meetings_ = is_fresh ? 1 : 0;
    find_residuals(candidate);
    cancels_ = rules_.groups.size() > 1 && has_cancelling_terms(candidate);
    is_explained_ = !cancels_ && looks_like_noise(candidate.misfit);
  }

  void point_at_residuals(Hints& hints) const {
    const double scale = sample_.y_norm > 0.0 ? 1.0 / sample_.y_norm : 0.0;
    hints.cumulative.resize(means_.size());
    double sum = 0.0;
    for (std::size_t i = 0; i < means_.size(); ++i) {
      sum += means_.w[i] * (residuals_[i] * scale) * (residuals_[i] * scale);
      hints.cumulative[i] = sum;
    }
  }

  /// Whether neighbouring residuals are unrelated, and no larger than the noise.
  bool looks_like_noise(double misfit) const {
    if (misfit <= 1e-13 * sample_.y_norm) return true;
    double correlation = 0.0;
    for (std::size_t i = 1; i < means_.size(); ++i) {
      correlation += std::sqrt(means_.w[i] * means_.w[i - 1]) * (residuals_[i] / misfit) *
                     (residuals_[i - 1] / misfit);
    }
    const double root = std::sqrt(static_cast<double>(means_.size()));
    return correlation * root < 1.5 && misfit < (root + 2.0) * noise_;
  }

  const Problem& problem_;
  const Rules& rules_;
  const core::Points& means_;
  double noise_;
  Sample sample_;
  Descent& descent_;
  Draws draws_;
  std::vector<double> residuals_;
  Hints of_data_;
  Hints of_current_;
  Candidate current_{};
  std::size_t failures_ = 0;  // to improve on it
  std::size_t turn_ = 0;
  std::vector<Candidate> found_;  // distinct minima, the lowest first
  int meetings_ = 0;              // with the lowest
  int fresh_meetings_ = 0;
  bool cancels_ = false;
  bool is_explained_ = false;
  double spread_ = 0.0;  // the misfit of the median
};

}  // namespace

std::vector<Candidate> search(const Problem& problem, const Rules& rules, const core::Points& rows,
                              double y_norm, const Numbers& start, ParameterSet open,
                              std::size_t fineness, Descent& descent) {
  // A divisor of three terms or more has many shallow minima, where a pole meets a zero.
  const bool has_poles = std::any_of(rules.rules.begin(), rules.rules.end(),
                                     [](const Rule& rule) { return rule.members >= 3; });
  const Budget budget(problem.free_count() - problem.linear_count + (has_poles ? 1 : 0));
  Spectrum spectrum = rules.waves > 0 ? find_cycles(rows.x, rows.y, rows.w) : Spectrum{};
  const auto for_waves = static_cast<std::size_t>(kCellsPerCycle * spectrum.fastest);
  const std::size_t even = std::max({budget.cells, for_waves, 2 * problem.order.size()});
  const Cells cells = gather_cells(rows, fineness * even, fineness * budget.cells);
  return Search(problem, rules, cells, y_norm, descent)
      .run(budget, start, open, std::move(spectrum.cycles));
}

}  // namespace fastcurve::formula
