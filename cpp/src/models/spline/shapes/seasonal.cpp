// A trend plus a cycle. A lightly smoothed pilot parts the two; each then chooses its smoothing as
// a spline of its own, on y less the pilot's other part; and both are solved together.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "linalg/scaling.hpp"
#include "models/spline/knots.hpp"
#include "models/spline/penalty.hpp"
#include "models/spline/result.hpp"
#include "models/spline/shapes/constraints.hpp"
#include "models/spline/shapes/cycle.hpp"
#include "models/spline/shapes/joint.hpp"
#include "models/spline/shapes/shapes.hpp"
#include "rows/column.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Time and the size of the bands grow with the product of these.
constexpr double kMostTrendCells = 2000.0;
constexpr double kMostSeasonCells = 128.0;
// Within those limits, a season has this many times the cube root of n, and at least as many as a
// day has hours.
constexpr double kSeasonCellsPerRoot = 3.0;
constexpr double kLeastSeasonCells = 24.0;
// Its knots lie on a grid of so many steps, lest jitter in regular times put several at one phase.
constexpr double kSeasonSteps = 10080.0;
// Under a shape, the trend and the season are fitted in turns until they move by this share of y.
constexpr double kSettledSeason = 1e-11;
constexpr int kMostTurns = 200;

using Vector = Eigen::VectorXd;

/// Even cells, each at least a period wide: splines on them cannot follow the season.
std::vector<double> trend_knots(const Survey& found, double period) {
  const double range = found.x.upper - found.x.lower;
  const int cells =
      static_cast<int>(std::clamp(std::min(range / period, found.n / 4.0), 1.0, kMostTrendCells));
  return even_knots(found.x, cells);
}

std::vector<double> season_knots(const SplineSource& source, int degree) {
  const double wanted = kSeasonCellsPerRoot * std::cbrt(static_cast<double>(source.survey.n));
  const auto count =
      static_cast<std::size_t>(std::clamp(wanted, kLeastSeasonCells, kMostSeasonCells));
  std::vector<double> knots = source.quantiles(count);
  const double period = source.survey.x.upper;
  for (double& knot : knots)
    knot = std::round(knot / period * kSeasonSteps) / kSeasonSteps * period;
  knots = knots_within(std::move(knots), source.survey.x);
  return knots.size() > static_cast<std::size_t>(degree) ? knots
                                                         : even_knots(source.survey.x, degree + 1);
}

/// Smoothed just enough to halve a wave as short as the knots can hold, which bridges any gap.
Choice pilot_choice(const SplineSource& source, const std::vector<double>& knots) {
  CellData data = read_cells(source, knots);
  SplineProblem problem(data, knots, true);
  const SplineBasis& basis = problem.basis();
  const double range = (knots.back() - knots.front()) * basis.scale();
  const double frequency = std::acos(-1.0) * static_cast<double>(basis.cells()) / range;
  SplineSolution solution =
      problem.solve(data.weight / range / std::pow(frequency, 2 * penalty_order(basis.degree)));
  return {std::move(data), std::move(problem), std::move(solution), 0.0};
}

/// y - curve(x), or NaN in a row that does not count.
std::vector<double> less(const Data& data, const Curve& curve) {
  std::vector<double> rest(data.y.size);
  for_each_run(rest.size(), 3.0, [&](std::size_t begin, std::size_t end) {
    std::array<double, Rows::kTileRows> buffer;
    for (std::size_t at = begin; at < end; at += buffer.size()) {
      const std::size_t count = std::min(buffer.size(), end - at);
      curve.evaluate_tile(read(data.x, at, count, buffer.data()), count, &rest[at]);
      const double* y = read(data.y, at, count, buffer.data());
      for (std::size_t i = 0; i < count; ++i) rest[at + i] = y[i] - rest[at + i];
    }
  });
  return rest;
}

/// Coefficients in one set of units, as those in another.
Vector converted(const std::vector<double>& coef, std::size_t size, const CellUnits& from,
                 const CellUnits& to) {
  const double gain = std::ldexp(1.0, exponent_of(to.y_scale) - exponent_of(from.y_scale));
  return Vector::Map(coef.data(), size).array() * gain + (from.level - to.level) * to.y_scale;
}

/// The two parts, each fitted alone in units of its own. Their coefficients are in common units.
struct Parts {
  Parts(Choice trend_choice, const CellUnits& of_trend, Choice season_choice,
        const CellUnits& of_season, const CellUnits& common)
      : trend(std::move(trend_choice)),
        season(std::move(season_choice)),
        wrapped(season_basis(), with_line(season.solution.combined, season)),
        t(converted(coef_of(trend_basis(), trend.solution.coef, trend.data, {}),
                    trend_basis().size(), of_trend, common)),
        s(converted(wrapped.coef(), season_basis().size(), of_season, common)) {}

  const SplineBasis& trend_basis() const { return trend.problem.basis(); }
  const SplineBasis& season_basis() const { return season.problem.basis(); }

  Choice trend;
  Choice season;
  Wrapped wrapped;
  Vector t;
  Vector s;
};

/// Moves the best trend for some season to the best that has the shape.
void shape_trend(const Parts& parts, const ShapeOptions& shape, Vector& t) {
  std::vector<double> coef(t.begin(), t.end());
  coef.resize(coef.size() + parts.trend_basis().degree);
  impose(rules_of(shape, parts.trend_basis(), {}), parts.trend.solution.combined,
         parts.trend.data.weight, &Band::solve, coef);
  t = Vector::Map(coef.data(), t.size());
}

/// What the components that tie the two parts together add to the trend's own edf.
double joint_edf(const Parts& parts, const RowMatrix& shared, const Joint::Factors& factors) {
  double edf =
      parts.trend.solution.edf + 2.0 * (factors.trend * shared).cwiseProduct(factors.cycle).sum();
  const auto add = [&edf](const Band& data, const RowMatrix& rows) {
    Vector padded = Vector::Zero(rows.cols() + data.width());
    for (Eigen::Index k = 0; k < rows.rows(); ++k) {
      padded.head(rows.cols()) = rows.row(k);
      edf += energy(data, padded.data());
    }
  };
  add(parts.trend.problem.data(), factors.trend);
  add(parts.season.problem.data(), factors.cycle);
  return edf;
}

class SeasonalPlan final : public Plan {
 public:
  SeasonalPlan(const SplineOptions& options, double period, const Survey& found)
      : options_(options),
        domain_(found.x),
        phase_(found.x.lower, period),
        trend_knots_(trend_knots(found, period)) {
    season_.degree = options.degree;
    season_.noise = options.noise;
  }

  std::shared_ptr<Fit> least_squares(const Data& data, const Step& step) override {
    const Rows rows(data);
    const Folded folded(data, phase_);
    const Rows folded_rows(folded.with(data.y));
    const SplineSource along = source_of(rows, options_.degree, domain_);
    const SplineSource around = source_of(folded_rows, options_.degree, {0.0, phase_.period()});
    if (around.survey.x.lower == around.survey.x.upper) {
      refuse<Undetermined>("a season needs x at 2 or more places within its period, got 1");
    }
    const CellUnits units = along.survey.units();
    const auto overlap_of = [&](const Parts& trend, const Parts& season) {
      return overlap(rows, units, trend.trend_basis(), season.season_basis(), phase_);
    };
    SplineOptions trend = options_for(options_, step);
    const bool enough = trend.edf.value_or(0.0) < static_cast<double>(trend_knots_.size());
    if (!trend.knots && !trend.knot_count && enough) trend.knots = trend_knots_;
    if (!step.select && season_.smoothing) {
      const Parts parts(choose(along, trend), units, choose(around, season_), units, units);
      return finish(data, units, parts, overlap_of(parts, parts), Vector::Zero(parts.t.size()),
                    Vector::Zero(parts.s.size()));
    }

    season_.knots = season_knots(around, options_.degree);
    season_.smoothing.reset();
    const Parts pilot(pilot_choice(along, trend_knots_), units,
                      pilot_choice(around, *season_.knots), units, units);
    const RowMatrix shared = overlap_of(pilot, pilot);
    const Joint joint(pilot.trend.solution.combined, pilot.season_basis(), pilot.wrapped, shared);
    const Vector s = joint.cycle(pilot.t, joint.lone_cycle(pilot.s, Vector::Zero(pilot.s.size())));
    const Vector t = joint.trend_given(pilot.t, s);

    // The level goes from both.
    const std::vector<double> slow = less(
        data,
        CyclicCurve(phase_,
                    spline_curve(pilot.season_basis(), s.data(), 1.0 / units.y_scale, units.level),
                    nullptr, domain_));
    const std::vector<double> cyclic =
        less(data, *spline_curve(pilot.trend_basis(), t.data(), 1.0 / units.y_scale, units.level));
    Data slow_data = data;
    slow_data.y = {slow.data(), slow.size()};
    const Rows slow_rows(slow_data);
    const Rows cyclic_rows(folded.with({cyclic.data(), cyclic.size()}));
    const SplineSource of_trend = source_of(slow_rows, options_.degree, domain_);
    const SplineSource of_season = source_of(cyclic_rows, options_.degree, around.survey.x);
    const Parts parts(choose(of_trend, trend), of_trend.survey.units(),
                      choose_cycle(of_season, season_), of_season.survey.units(),
                      {0.0, units.y_scale});
    season_.smoothing = parts.season.smoothing;

    const auto between = [&](const Parts& a, const Parts& b) {
      const bool known = a.trend_basis().knots == pilot.trend_basis().knots &&
                         b.season_basis().knots == pilot.season_basis().knots;
      return known ? shared : overlap_of(a, b);
    };
    return finish(data, units, parts, between(parts, parts), between(parts, pilot) * s,
                  between(pilot, parts).transpose() * t);
  }

 private:
  /// The pulls are as Joint takes them.
  std::shared_ptr<Fit> finish(const Data& data, const CellUnits& units, const Parts& parts,
                              const RowMatrix& shared, const Vector& trend_pull,
                              const Vector& season_pull) const {
    const Band& system = parts.trend.solution.combined;
    const Joint joint(system, parts.season_basis(), parts.wrapped, shared);
    const Vector lone_trend = joint.lone_trend(parts.t, trend_pull);
    const Vector lone_season = joint.lone_cycle(parts.s, season_pull);
    Vector s = joint.cycle(lone_trend, lone_season);
    Vector t = joint.trend_given(lone_trend, s);
    for (int turn = 0; options_.has_shape(); ++turn) {
      shape_trend(parts, options_, t);
      const Vector last = std::exchange(s, joint.cycle_given(lone_season, t));
      if (turn == kMostTurns || (s - last).cwiseAbs().maxCoeff() < kSettledSeason) break;
      t = joint.trend_given(lone_trend, s);
    }

    Joint::Factors factors = joint.factors();
    const auto curve = std::make_shared<CyclicCurve>(
        phase_, spline_curve(parts.season_basis(), s.data(), 1.0 / units.y_scale),
        spline_curve(parts.trend_basis(), t.data(), 1.0 / units.y_scale, units.level), domain_);
    const double edf = std::min(joint_edf(parts, shared, factors), parts.trend.data.n);
    auto uncertainty = [trend = parts.trend_basis(), season = parts.season_basis(), system,
                        factors = std::move(factors), phase = phase_, units] {
      Uncertainty result = uncertainty_of(trend, system, units.weight_exponent);
      const double unit = deviation_unit(units.weight_exponent);
      for (Eigen::Index k = 0; k < factors.cycle.rows(); ++k) {
        result.components.push_back(std::make_shared<CyclicCurve>(
            phase, spline_curve(season, factors.cycle.row(k).data(), unit),
            spline_curve(trend, factors.trend.row(k).data(), unit), trend.domain()));
      }
      return result;
    };
    t = t.array() / units.y_scale + units.level;
    return std::make_shared<SplineFit>(
        Fit(curve, measure(*curve, data, edf), std::move(uncertainty)), parts.trend_basis().knots,
        std::vector<double>(t.begin(), t.end()), parts.trend.smoothing);
  }

  const SplineOptions& options_;
  Interval domain_;
  Phase phase_;
  std::vector<double> trend_knots_;
  SplineOptions season_;  // with the knots and smoothing of the latest selection
};

}  // namespace

std::unique_ptr<Plan> plan_seasonal(const SplineOptions& options, const Data& data) {
  const Survey found = survey(Rows(data));
  const double period = options.season.value_or(0.0);
  if (found.n == 0) refuse_no_rows(data);
  if (const double range = found.x.upper - found.x.lower; !(range > period && range < HUGE_VAL)) {
    refuse<Undetermined>("season needs x to span more than one period of ", period, ", got ",
                         range / period, "; for a cycle without a trend, use period");
  }
  return std::make_unique<SeasonalPlan>(options, period, found);
}

}  // namespace fastcurve::core
