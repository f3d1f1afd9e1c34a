// A spline that repeats: the rows are folded into one period, the open spline there chooses knots
// and smoothing, and its two ends are then made to join.
#include <algorithm>
#include <cmath>
#include <utility>

#include "inference/statistics.hpp"
#include "linalg/bracket.hpp"
#include "models/spline/penalty.hpp"
#include "models/spline/result.hpp"
#include "models/spline/rounding.hpp"
#include "models/spline/shapes/constraints.hpp"
#include "models/spline/shapes/cycle.hpp"
#include "models/spline/shapes/shapes.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Knots that differ by this share of their size are one knot, rounded in different ways.
constexpr double kRoundingOfKnots = 0x1p-49;

double knot_slack(const std::vector<double>& knots, double period) {
  double largest = period;
  for (const double knot : knots) largest = std::max(largest, std::abs(knot));
  return kRoundingOfKnots * largest;
}

/// The first knot if the knots span one period, and else the first x.
double start_of(const SplineOptions& options, double period, double first_x) {
  if (!options.knots || options.knots->empty()) return first_x;
  const auto [first, last] = std::minmax_element(options.knots->begin(), options.knots->end());
  return std::abs(*last - *first - period) <= knot_slack(*options.knots, period) ? *first : first_x;
}

/// The distinct phases of the knots, strictly within the period.
std::vector<double> folded_knots(const std::vector<double>& knots, const Phase& phase) {
  std::vector<double> phases(knots.size());
  phase(knots.data(), knots.size(), phases.data());
  std::sort(phases.begin(), phases.end());
  const double slack = knot_slack(knots, phase.period());
  std::vector<double> kept;
  for (const double at : phases) {
    if (at > (kept.empty() ? 0.0 : kept.back()) + slack && at < phase.period() - slack)
      kept.push_back(at);
  }
  return kept;
}

/// Joining the ends takes away degrees of freedom, which less smoothing must give back.
void smooth_to_edf(Choice& choice, double edf) {
  const SplineProblem& problem = choice.problem;
  const double lambda = choice.solution.lambda;
  const auto edf_at = [&](double step) {
    const double found =
        Wrapped(problem.basis(), problem.combined(lambda * std::exp(step))).edf(problem.data());
    return std::abs(found - edf) <= 1e-10 * edf ? edf : found;
  };
  Bracket bracket{0.0, 0.0, edf_at(0.0), 0.0, edf};
  for (double step = 1.0; bracket.f_a < edf; step *= 2.0) {
    if (step > -std::log(kEpsilon)) {
      refuse<Undetermined>("edf must be at most ", std::round(bracket.f_a),
                           ", all that these places in the period and knots allow, got ", edf);
    }
    bracket = {bracket.a - step, bracket.a, edf_at(bracket.a - step), bracket.f_a, edf};
  }
  if (bracket.a == bracket.b) return;
  const auto many = [&](const double* at, std::size_t count, double* out) {
    std::transform(at, at + count, out, edf_at);
  };
  const double factor = std::exp(find_roots(many, {bracket})[0]);
  choice.solution.combined = problem.combined(lambda * factor);
  choice.smoothing.value *= factor;
}

Uncertainty cycle_uncertainty(const SplineBasis& basis, const Wrapped& wrapped, const Phase& phase,
                              Interval domain, double unit) {
  Uncertainty result;
  const auto add = [&](CyclicCurve::Part cycle) {
    result.components.push_back(
        std::make_shared<CyclicCurve>(phase, std::move(cycle), nullptr, domain));
  };
  for (CyclicCurve::Part& part : local_components(basis, wrapped.inner_factors(), unit))
    add(std::move(part));
  for (const std::vector<double>& column : wrapped.border())
    add(spline_curve(basis, column.data(), unit));
  return result;
}

class PeriodicPlan final : public Plan {
 public:
  PeriodicPlan(const SplineOptions& options, double period, Interval domain)
      : options_(options),
        domain_(domain),
        phase_(start_of(options, period, domain.lower), period) {}

  std::shared_ptr<Fit> least_squares(const Data& data, const Step& step) override {
    SplineOptions options = within_period(step);
    const Interval cycle{0.0, phase_.period()};
    const Folded folded(data, phase_);
    if (!options.knots || !(options.smoothing || options.edf)) {
      Folded tied = folded;
      tied.merge_twins(phase_.period());
      const Rows rows(tied.with(data.y));
      const Choice choice = choose_cycle(source_of(rows, options.degree, cycle), options);
      options.knots = choice.problem.basis().knots;
      options.knot_count.reset();
      if (!options.edf) options.smoothing = choice.smoothing;
    }
    const Rows rows(folded.with(data.y));
    const SplineSource source = source_of(rows, options.degree, cycle);
    Choice choice = choose_cycle(source, options);
    if (options.edf) smooth_to_edf(choice, *options.edf);
    return finish(source, choice, is_penalised(options));
  }

 private:
  SplineOptions within_period(const Step& step) const {
    SplineOptions options = options_for(options_, step);
    if (options.knots) options.knots = folded_knots(*options.knots, phase_);
    options.x_text = [this](double at) { return options_.text_of(phase_.start() + at); };
    return options;
  }

  std::shared_ptr<Fit> finish(const SplineSource& source, const Choice& choice,
                              bool penalised) const {
    const SplineBasis& basis = choice.problem.basis();
    const CellUnits units = source.survey.units();
    const Band system = with_line(choice.solution.combined, choice);
    Wrapped wrapped(basis, system);
    if (!penalised && !wrapped.is_determined()) {
      refuse<Undetermined>(
          "smoothing=0 leaves the periodic spline undetermined: part of the period has too few "
          "distinct x for its knots; remove knots or use smoothing=\"auto\"");
    }
    std::vector<double> coef = wrapped.coef();
    impose(
        rules_of(options_, basis, units), system, choice.data.weight,
        [&](const Band& band) { return Wrapped(basis, band).coef(); }, coef);

    const int exponent = units.weight_exponent - 2 * exponent_of(units.y_scale);
    const double edf = penalised ? wrapped.edf(choice.problem.data()) : basis.cells();
    if (!(edf > 0.999)) refuse_as_lost();  // only rounding can penalise a constant
    const Statistics statistics = make_statistics(
        source.survey.n,
        ldexp(Wide(with_line(choice.problem.data(), choice).sum_at(coef)), exponent),
        ldexp(Wide(choice.data.total), exponent), std::min(edf, choice.data.n), source.weighting);
    Fit fit(std::make_shared<CyclicCurve>(
                phase_, spline_curve(basis, coef.data(), 1.0 / units.y_scale, units.level), nullptr,
                domain_),
            statistics,
            [basis, wrapped = std::move(wrapped), phase = phase_, domain = domain_, units] {
              return cycle_uncertainty(basis, wrapped, phase, domain,
                                       deviation_unit(units.weight_exponent));
            });

    std::vector<double> knots = basis.knots;
    for (double& knot : knots) knot += phase_.start();
    coef.resize(basis.size());
    for (double& value : coef) value = value / units.y_scale + units.level;
    return std::make_shared<SplineFit>(std::move(fit), std::move(knots), std::move(coef),
                                       choice.smoothing, options_.bounds);
  }

  const SplineOptions& options_;
  Interval domain_;
  Phase phase_;
};

}  // namespace

std::unique_ptr<Plan> plan_periodic(const SplineOptions& options, const Data& data) {
  const Survey found = survey(Rows(data));
  if (found.n == 0) refuse_no_rows(data);
  return std::make_unique<PeriodicPlan>(options, options.period.value_or(0.0), found.x);
}

}  // namespace fastcurve::core
