// Plan, pass, check, and pass again only if the check fails. docs/numerics.md gives the reasons.
#include <cmath>
#include <utility>

#include "linalg/qr.hpp"
#include "models/polynomial/plan.hpp"
#include "models/polynomial/polish.hpp"
#include "models/polynomial/summary.hpp"
#include "models/polynomial/tap.hpp"

namespace fastcurve::core {
namespace {

// The Chebyshev sums of evenly spread x have a condition of about 2M; up to this, A keeps 13
// digits.
constexpr double kChebyshevCondition = 400.0;
// The full data reaches beyond its sample, so the sample must do better.
constexpr double kPredictedChebyshevCondition = 100.0;
// Below this many rows per coefficient, changing basis costs more than the Chebyshev sums save.
constexpr std::size_t kChebyshevRowsPerTerm = 4096;

// From so many rows on, a look at x alone costs far less than a pass in the wrong basis.
constexpr std::size_t kLeastScoutedRows = 16384;

// Up to this condition, a trial on a few rows tells where the mass of the data lies.
constexpr double kMostTrialCondition = 1e12;
constexpr double kTrialMargin = 0.25;

// A pass is repeated from its own solution if its bound on the relative error is above this,
constexpr double kErrorBound = 2e-13;
// or if the residual sum of squares lost more than this factor to cancellation.
constexpr double kRssCancellation = 1024.0;
constexpr int kMostRefinements = 2;
// Down to this exponent, a coefficient's last digit is a normal double.
constexpr int kLeastCoefExponent = -960;
// Over more rows, the roundings of the residuals average out, and another pass would be felt.
constexpr std::size_t kMostPreciseRows = 65536;
// Below this share of the curve's squares, rss is the rounding of y itself, not worth another pass.
constexpr double kNoiselessShare = 0x1p-98;
// A weight that underflows hides its row from A, which is harmless while the basis is below this.
constexpr int kMostBasisExponent = 400;

std::size_t sample_size(std::size_t n, int degree) {
  const std::size_t terms = degree + 1;
  const std::size_t wanted = std::clamp<std::size_t>(n / 768, 12 * terms + 16, 128 * terms);
  return n < 2 * wanted ? n : wanted;
}

/// A pass and its solution.
struct Attempt {
  PassPlan plan;
  NormalEquations equations;
  NormalSolution correction;  // to the pilot

  Wide coefficient(int k) const {
    return ldexp(Wide(plan.pilot[k]), -exponent_of(plan.y_scale)) + correction.x[k];
  }
  Wide rss() const { return std::max(Wide(), equations.squares - dot(equations.T, correction.x)); }
  /// The plan with the solution as its pilot.
  PassPlan next_plan() const {
    PassPlan next = plan;
    for (int k = 0; k < plan.basis.size(); ++k) {
      next.pilot[k] = static_cast<double>(coefficient(k) * plan.y_scale);
    }
    return next;
  }
  double condition() const {
    return plan.chebyshev ? equations.chebyshev_condition : correction.condition;
  }
  bool is_well_conditioned() const {
    return condition() <=
           (plan.chebyshev ? kChebyshevCondition : newton_condition_limit(plan.basis.size() - 1));
  }
};

std::optional<Attempt> attempt(const Rows& rows, PassPlan plan, ResidualTap* tap = nullptr) {
  std::optional<NormalEquations> equations = run_pass(rows, plan, tap);
  if (!equations) return std::nullopt;
  NormalSolution correction = solve_normal(equations->A, equations->T, 1);
  return Attempt{std::move(plan), std::move(*equations), std::move(correction)};
}

/// For a plan made from checked data that includes every extreme, which only overflow can fail.
Attempt must_attempt(const Rows& rows, PassPlan plan) {
  std::optional<Attempt> result = attempt(rows, std::move(plan));
  if (!result || !std::isfinite(result->correction.condition)) refuse_range();
  return std::move(*result);
}

/// Whether x goes so far beyond the nodes that a coefficient, or a weight that matters, may
/// underflow.
bool outreaches_basis(const Attempt& done) {
  const auto [lower, upper] = done.equations.domain;
  const int most =
      std::min(kMostBasisExponent, -exponent_of(done.plan.y_scale) - kLeastCoefExponent);
  int exponent = 0;
  for (const double scale : done.plan.basis.scales) {
    exponent += exponent_of(scale) + exponent_of(upper - lower);
    if (exponent > most) return true;
  }
  return false;
}

std::optional<Attempt> if_confirmed(std::optional<Attempt> result) {
  const bool confirmed = result && result->is_well_conditioned() && !outreaches_basis(*result);
  return confirmed ? std::move(result) : std::nullopt;
}

/// Beside single rows, a sampled row stands for many.
Points standing_for_all(Points sample, const Rows& rows, std::size_t count) {
  const double share = static_cast<double>(rows.size()) / static_cast<double>(count);
  for (double& w : sample.w) w = std::isfinite(w * share) ? w * share : w;
  return sample;
}

/// The usual case: a sample of `count` rows predicts a basis, and the pass confirms it. Where x is
/// uneven or the pass refutes it, the outermost rows join the sample.
std::optional<Attempt> attempt_from_sample(const Rows& rows, const Points& sample,
                                           std::size_t count, int degree, ResidualTap* tap) {
  if (sample.size() == 0) return std::nullopt;
  PassPlan plan = make_plan(rows, sample, degree);
  if (plan.basis.size() <= degree) return std::nullopt;
  const auto [lower, upper] = std::minmax_element(sample.x.begin(), sample.x.end());
  const Interval range{*lower, *upper};
  bool uneven = false;
  if (degree > 0 && rows.size() >= kChebyshevRowsPerTerm * (degree + 1)) {
    plan.chebyshev = range;
    uneven = predict_chebyshev_condition(sample, plan) > kPredictedChebyshevCondition;
    if (uneven) plan.chebyshev.reset();
  }
  const bool may_scout = rows.size() >= kLeastScoutedRows;
  if (!uneven || !may_scout) {
    if (tap != nullptr) tap->open(rows, sample, degree);
    std::optional<Attempt> result = if_confirmed(
        attempt(rows, std::move(plan), tap != nullptr && tap->is_open() ? tap : nullptr));
    if (tap != nullptr) tap->close(result.has_value());
    if (result || !may_scout) return result;
  }
  Points candidates = standing_for_all(sample, rows, count);
  // The sample has the first and the last row whatever they hold, so those stand for themselves.
  candidates.w.front() = sample.w.front();
  candidates.w.back() = sample.w.back();
  candidates.append(outposts(rows, range, degree));
  Data stand_in({candidates.x.data(), candidates.size()}, {candidates.y.data(), candidates.size()});
  stand_in.weighting = Weighting::weights;
  stand_in.w = {candidates.w.data(), candidates.size()};
  const Rows few(stand_in);
  const std::optional<Attempt> trial = attempt(few, make_plan(few, candidates, degree));
  if (!trial || !(trial->condition() < kMostTrialCondition)) return std::nullopt;
  if (trial->condition() > kTrialMargin * newton_condition_limit(degree)) {
    weigh_by_mass(candidates, trial->plan.basis, trial->equations.A, 0);
  }
  plan = make_plan(rows, candidates, degree);
  return plan.basis.size() > degree ? if_confirmed(attempt(rows, std::move(plan))) : std::nullopt;
}

/// The candidates include the Leja points of the whole data.
Attempt attempt_from_survey(const Rows& rows, const Points& surveyed, int degree) {
  Attempt first = must_attempt(rows, make_plan(rows, surveyed, degree));
  if (first.is_well_conditioned()) return first;
  Points candidates = surveyed;
  weigh_by_mass(candidates, first.plan.basis, first.equations.A, rows.weight_exponent());
  std::optional<Attempt> second = attempt(rows, make_plan(rows, candidates, degree));
  return second && second->condition() < first.condition() ? std::move(*second) : std::move(first);
}

/// Whether the pilot was too far from the solution for the pass to have kept its digits.
bool needs_refinement(const Attempt& done) {
  // Rounding A perturbs the correction by eps * condition in the norm that A's diagonal scales.
  // Exponents suffice for that bound. A Newton coefficient is the size of its term on the data.
  constexpr int kNothing = -(1 << 24);
  int curve = kNothing;
  int step = kNothing;
  int scaled_step = kNothing;
  int lightest = -kNothing;
  for (int k = 0; k < done.plan.basis.size(); ++k) {
    const int column = done.equations.A(k, k).exponent() / 2;
    lightest = std::min(lightest, column);
    const Wide coefficient = done.coefficient(k);
    if (!coefficient.is_zero()) curve = std::max(curve, coefficient.exponent());
    if (done.correction.x[k] == 0.0) continue;
    step = std::max(step, done.correction.x[k].exponent());
    scaled_step = std::max(scaled_step, done.correction.x[k].exponent() + column);
  }
  if (step <= curve + exponent_of(64 * kEpsilon)) return false;  // no better pilot exists
  return kEpsilon * done.condition() * power_of_two(scaled_step - lightest - curve) > kErrorBound ||
         done.equations.squares > done.rss() * kRssCancellation;
}

/// Whether the residuals are so much smaller than the curve that their rounding shows in rss.
bool is_quiet(const Attempt& done) {
  Wide terms;
  for (int k = 1; k < done.plan.basis.size(); ++k) {
    const Wide coefficient = done.coefficient(k);
    terms += coefficient * coefficient * done.equations.A(k, k);
  }
  const Wide rss = done.rss();
  return rss < terms * simd::kLeastResidualShare && rss > terms * kNoiselessShare;
}

Attempt refine(const Rows& rows, Attempt done) {
  bool try_precise = rows.size() <= kMostPreciseRows && done.equations.n > done.plan.basis.size();
  for (int round = 0; round <= kMostRefinements; ++round) {
    if (try_precise && is_quiet(done)) {
      try_precise = false;
      PassPlan plan = done.next_plan();
      plan.chebyshev.reset();
      plan.precise = true;
      // Horner's rule may overflow on a far outlier.
      if (std::optional<Attempt> precise = attempt(rows, std::move(plan)))
        done = std::move(*precise);
    }
    if (round == kMostRefinements || !needs_refinement(done)) break;
    done = must_attempt(rows, done.next_plan());
  }
  return done;
}

Summary finish(const Rows& rows, Attempt first) {
  Attempt done = refine(rows, std::move(first));
  for (double& w : done.plan.nodes.w) {
    if (rows.weight_exponent() == 0) break;
    w = power_of_two(exponent_of(w) + rows.weight_exponent());
  }
  WideVector solution(done.plan.basis.size());
  for (int k = 0; k < solution.size(); ++k) solution[k] = done.coefficient(k);
  const Wide rss = done.equations.n > solution.size() ? done.rss() : Wide();
  return {std::move(done.plan.nodes),
          std::move(done.plan.basis),
          std::move(done.equations.A),
          std::move(solution),
          rss,
          done.equations.n,
          done.equations.domain,
          rows.data().weighting};
}

}  // namespace

Summary summarise(const Data& data, int degree, ResidualTap* tap) {
  const Rows rows(data);
  const std::size_t count = sample_size(rows.size(), degree);
  if (count == rows.size()) {
    const Points all = rows.all();
    if (all.size() == 0) return {};
    Summary summary = finish(rows, attempt_from_survey(rows, all, degree));
    polish(summary, all, rows.weight_exponent());
    return summary;
  }
  Points sample = rows.sample(count);
  if (std::optional<Attempt> quick = attempt_from_sample(rows, sample, count, degree, tap)) {
    return finish(rows, std::move(*quick));
  }
  Points candidates = standing_for_all(std::move(sample), rows, count);
  candidates.append(survey(rows, degree));
  if (candidates.size() == 0) return {};
  return finish(rows, attempt_from_survey(rows, candidates, degree));
}

}  // namespace fastcurve::core
