#include <algorithm>
#include <cmath>
#include <utility>

#include "fastcurve/core/formula_fit.hpp"
#include "linalg/scaling.hpp"
#include "models/formula/errors.hpp"
#include "models/formula/search.hpp"
#include "ranks/sort_rows.hpp"
#include "rows/survey.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::formula {
namespace {

using core::refuse;
using core::Undetermined;

constexpr std::size_t kPreviewRows = 2048;

/// One least-squares fit of a problem to rows.
class Solve {
 public:
  Solve(std::shared_ptr<const Problem> problem, const core::Data& data,
        std::optional<core::Interval> domain)
      : problem_(std::move(problem)), rows_(data), descent_(*problem_), start_(problem_->start) {
    const core::Survey seen = core::survey(rows_);
    if (seen.n == 0) core::refuse_no_rows(data);
    if (seen.n < problem_->free_count()) {
      refuse<Undetermined>("a formula with ", problem_->free_count(),
                           " free parameters needs at least as many points, got ", seen.n);
    }
    if (seen.x.lower == seen.x.upper && problem_->free_count() > 1) {
      refuse<Undetermined>(
          "a formula with several parameters needs at least 2 distinct x values, got 1");
    }
    domain_ = domain.value_or(seen.x);
    start_[problem_->count] = domain_.lower;  // x0, if there is one

    // An even power, so that its root is exact.
    half_exponent_ = seen.weight_exponent / 2;
    const double w_scale = core::power_of_two(rows_.weight_exponent() - 2 * half_exponent_);
    const double y_norm =
        std::max(-seen.y.lower, seen.y.upper) * std::sqrt(static_cast<double>(seen.n));
    if (rows_.size() > core::Chunks::kGrain) {
      sample_ = {&rows_, {}, static_cast<std::size_t>(seen.n), w_scale, y_norm};
    } else {
      held_ = rows_.all();
      sample_ = Sample::of(held_, data.weighting != core::Weighting::none, w_scale, y_norm);
    }
  }

  std::shared_ptr<core::Fit> run(const core::Step& step) {
    const Problem& problem = *problem_;
    const bool has_start = step.previous != nullptr || !problem.needs_search();
    if (has_start) {
      Candidate first{start_};
      if (step.previous != nullptr) {
        const std::vector<double> values = step.previous->parameters();
        std::copy(values.begin(), values.end(), first.values.begin());
      } else if (sample_.n > 8 * kPreviewRows) {
        preview(first);
      }
      descend_from(first);
      if (converged_) drop_idle_columns(*problem_, sample_, best_, descent_.jacobian(), triangle_);
    }
    const bool is_held = step.previous != nullptr && !step.select;
    const bool is_stuck =
        !converged_ || (!is_held && is_degenerate(problem, sample_, best_, triangle_));
    if (problem.rules && (!is_held || is_stuck)) {
      search_with(*problem.rules, problem.nonlinear & ~problem.given);
    } else if (is_stuck && problem.nonlinear != 0) {
      const Id root = problem.compiled().value.root;
      search_with(read_rules(problem.graph(), root, problem.linear, problem.nonlinear),
                  problem.nonlinear);
    }
    if (!converged_) refuse_failure();
    for (int k = 0; k < problem.linear_count && sample_.y_norm > 0.0; ++k) {
      if (sample_.y_norm / triangle_.norm[k] > 1e-318) continue;
      refuse<Undetermined>("the parameter '", problem.formula.names()[problem.order[k]],
                           "' is too small for double precision; rescale or shift x or y");
    }
    const bool turned = follow_start(problem, sample_, descent_, best_);
    if (follow_conventions(problem, best_.values) || turned) {
      Candidate same = best_;
      if (descent_.minimise(sample_, Precision::full, same)) take(same, true);
    }
    drop_idle_columns(*problem_, sample_, best_, descent_.jacobian(), triangle_);
    return result();
  }

 private:
  void take(const Candidate& candidate, bool converged) {
    best_ = candidate;
    converged_ = converged;
    std::swap(triangle_, descent_.triangle());
  }

  /// Takes the first steps on a few of the rows, if those pin each nonlinear parameter down.
  void preview(Candidate& start) {
    const core::Points few = rows_.sample(kPreviewRows);
    if (problem_->nonlinear == 0 || 2 * few.size() < kPreviewRows) return;
    Candidate moved = start;
    const Sample sample = Sample::of(few, true, sample_.w_scale, sample_.y_norm);
    if (!descent_.minimise(sample, Precision::rough, moved)) return;
    const Triangle& t = descent_.triangle();
    const double noise = moved.misfit / std::sqrt(static_cast<double>(few.size()));
    for (int k = problem_->linear_count; k < problem_->free_count(); ++k) {
      const int j = problem_->order[k];
      const double size = std::abs(start.values[j]);
      const bool is_pinned = noise < 0.03 * size * std::abs(t(k, k)) * t.norm[k];
      if (!is_pinned || std::abs(moved.values[j] - start.values[j]) > 0.5 * size) return;
    }
    start = moved;
  }

  /// Keeps the minimum if it is clearly the lowest so far.
  void descend_from(Candidate candidate) {
    const bool converged = descent_.minimise(sample_, Precision::full, candidate);
    // An unfinished descent counts against a finished one only if the data can tell them apart.
    const double doubt = 0.5 / static_cast<double>(sample_.n);
    const double margin = converged == converged_ ? 1e-9 : converged ? -doubt : doubt;
    if (candidate.misfit * (1.0 + margin) + 1e-14 * sample_.y_norm < best_.misfit)
      take(candidate, converged);
  }

  void search_with(const Rules& rules, ParameterSet open) {
    core::Points sorted = sample_.rows != nullptr ? rows_.all() : held_;
    const double* const x = sorted.x.data();
    if (std::adjacent_find(x, x + sorted.size(), std::greater_equal<>()) != x + sorted.size()) {
      core::sort_rows({sorted.x.data(), sorted.y.data(), sorted.w.data(), sorted.size()});
    }
    for (double& w : sorted.w) w *= sample_.w_scale;
    // Coarse means can favour a curve that fails between them.
    for (const std::size_t fineness : {1, 16}) {
      for (const Candidate& finalist :
           search(*problem_, rules, sorted, sample_.y_norm, start_, open, fineness, descent_)) {
        descend_from(finalist);
      }
      if (converged_) break;
    }
    for (int round = 0; converged_ && round < 8; ++round) {
      if (!place_jumps(*problem_, rules, sorted, sample_, triangle_, descent_, best_)) break;
      Candidate moved = best_;
      if (descent_.minimise(sample_, Precision::full, moved)) take(moved, true);
    }
  }

  [[noreturn]] void refuse_failure() const {
    if (!std::isfinite(best_.misfit)) {
      refuse<Undetermined>(
          "the formula is not finite at every x for any parameters that were tried; ",
          "look for a root or logarithm of a negative number, a division by zero, ",
          "or an overflow that shifting x would avoid");
    }
    refuse<Undetermined>(
        "the fit did not converge: its parameters keep moving, so the formula may not ",
        "suit the data; give start, bounds or fixed, or try a simpler formula");
  }

  std::shared_ptr<core::Fit> result() {
    const Problem& problem = *problem_;
    std::vector<core::ParameterState> states(problem.count, core::ParameterState::fixed);
    for (const int j : problem.order) {
      const bool is_inside =
          best_.values[j] > problem.lower[j] && best_.values[j] < problem.upper[j];
      states[j] = is_inside ? core::ParameterState::free : core::ParameterState::at_bound;
    }
    const double* const values = best_.values.data();
    auto curve = std::make_shared<const core::FormulaCurve>(
        problem.formula, std::vector<double>(values, values + problem.formula.names().size()),
        domain_);
    const core::Statistics statistics = core::measure(*curve, rows_.data(), rank_of(triangle_));
    auto uncertainty = [curve, problem = problem_, t = std::move(triangle_),
                        root_scale = core::power_of_two(-half_exponent_),
                        noise = statistics.noise()] {
      return uncertainty_of(*curve, *problem, t, root_scale, noise);
    };
    return std::make_shared<core::FormulaFit>(
        core::Fit(std::move(curve), statistics, std::move(uncertainty)), std::move(states));
  }

  std::shared_ptr<const Problem> problem_;
  core::Rows rows_;
  Descent descent_;
  Numbers start_;
  core::Interval domain_;
  int half_exponent_ = 0;
  core::Points held_;
  Sample sample_;
  Candidate best_{};
  bool converged_ = false;
  Triangle triangle_;  // at best_
};

class FormulaPlan final : public core::Plan {
 public:
  FormulaPlan(std::shared_ptr<const Problem> problem, core::Interval domain)
      : problem_(std::move(problem)), domain_(domain) {}

  std::shared_ptr<core::Fit> least_squares(const core::Data& rows,
                                           const core::Step& step) override {
    return Solve(problem_, rows, domain_).run(step);
  }

 private:
  std::shared_ptr<const Problem> problem_;
  core::Interval domain_;
};

core::Formula formula_for(const std::string& model) {
  for (const core::NamedFormula& entry : core::named_formulas()) {
    if (entry.name == model) return entry.formula;
  }
  return core::Formula(model);
}

}  // namespace
}  // namespace fastcurve::formula

namespace fastcurve::core {

FormulaModel::FormulaModel(const std::string& model, FormulaOptions options)
    : FormulaModel(formula::formula_for(model), std::move(options)) {}

FormulaModel::FormulaModel(const Formula& formula, FormulaOptions options)
    : options_(std::move(options)),
      problem_(std::make_shared<const formula::Problem>(formula, options_)) {}

double FormulaModel::nanoseconds(std::size_t rows) const {
  constexpr double kPasses = 6.0;
  const double per_point = problem_->compiled().gradient.nanoseconds_per_point();
  const double nonlinear = problem_->free_count() - problem_->linear_count;
  const double searched = problem_->needs_search() ? 500.0 * nonlinear * nonlinear : 0.0;
  return kPasses * per_point * (static_cast<double>(rows) + 100.0 + searched);
}

std::vector<std::string> FormulaModel::parameter_names() const {
  const std::vector<std::string>& names = problem_->formula.names();
  return {names.begin(), names.begin() + problem_->count};
}

std::unique_ptr<Plan> FormulaModel::plan(const Data& data) const {
  return std::make_unique<formula::FormulaPlan>(problem_, survey(Rows(data)).x);
}

std::shared_ptr<Fit> FormulaModel::least_squares(const Data& data) const {
  return formula::Solve(problem_, data, std::nullopt).run({});
}

}  // namespace fastcurve::core
