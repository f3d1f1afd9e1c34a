#include "models/spline/shapes/cycle.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "models/spline/knots.hpp"
#include "models/spline/penalty.hpp"
#include "models/spline/shapes/constraints.hpp"
#include "rows/column.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

/// The corrected AIC of the spline once its ends are joined.
double wrapped_score(const Choice& choice, const SplineProblem& problem, const Band& combined) {
  const Wrapped wrapped(problem.basis(), with_line(combined, choice));
  const double rss = with_line(problem.data(), choice).sum_at(wrapped.coef());
  const double edf = wrapped.edf(problem.data());
  const double n = choice.data.n;
  return n * std::log(rss + choice.data.rounding) + 2.0 * edf * n / std::max(n - edf - 1.0, 0.5);
}

/// A local penalty may leave the open spline's ends too stiff to be joined, so the plain one
/// competes with it again.
void prefer_plain_if_better(Choice& choice, const CellUnits& units) {
  const SplineBasis& basis = choice.problem.basis();
  const int exponent = PenaltyForm{penalty_order(basis.degree)}.exponent(basis, units);
  const double lambda = std::ldexp(choice.smoothing.value, choice.smoothing.exponent - exponent);
  SplineProblem plain(choice.data, basis.knots, true);
  SplineSolution solution = plain.solve(lambda);
  if (!(wrapped_score(choice, plain, solution.combined) <
        wrapped_score(choice, choice.problem, choice.solution.combined)))
    return;
  choice.problem = std::move(plain);
  choice.solution = std::move(solution);
  choice.smoothing.local = nullptr;
}

}  // namespace

Folded::Folded(const Data& data, const Phase& phase) : data_(data), phases_(data.x.size) {
  for_each_run(phases_.size(), 1.0, [&](std::size_t begin, std::size_t end) {
    std::array<double, Rows::kTileRows> buffer;
    for (std::size_t at = begin; at < end; at += buffer.size()) {
      const std::size_t count = std::min(buffer.size(), end - at);
      phase(read(data.x, at, count, buffer.data()), count, phases_.data() + at);
    }
  });
}

void Folded::merge_twins(double period) {
  constexpr double kSteps = 0x1p20;
  constexpr double kToWholeSteps = 0x1p52;
  for (double& phase : phases_) {
    const double steps = (phase / period * kSteps + kToWholeSteps) - kToWholeSteps;
    phase = steps == kSteps ? 0.0 : steps / kSteps * period;
  }
}

Data Folded::with(const Column& y) const {
  Data data = data_;
  data.x = {phases_.data(), phases_.size()};
  data.y = y;
  return data;
}

std::vector<double> even_knots(Interval domain, int cells) {
  std::vector<double> knots(cells);
  for (int i = 0; i < cells; ++i)
    knots[i] = domain.lower + (domain.upper - domain.lower) / cells * i;
  return knots_within(std::move(knots), domain);
}

Choice choose_cycle(const SplineSource& source, const SplineOptions& options) {
  const Interval domain = source.survey.x;
  if (domain.lower == domain.upper) {
    refuse<Undetermined>("a cycle needs x at 2 or more places within its period, got 1");
  }
  if (is_penalised(options)) {
    Choice choice = choose(source, options);
    const bool enough = choice.problem.basis().cells() >= static_cast<std::size_t>(options.degree);
    if (!enough && !options.knots && !options.knot_count) {
      SplineOptions finer = options;
      finer.knots = even_knots(domain, options.degree + 1);
      choice = choose(source, finer);
    }
    if (!options.smoothing && choice.smoothing.local)
      prefer_plain_if_better(choice, source.survey.units());
    return choice;
  }
  std::vector<double> knots = options.knots.value_or(std::vector<double>());
  if (options.knot_count) {
    knots = source.quantiles(static_cast<std::size_t>(*options.knot_count) + 2);
    knots.pop_back();  // the last x is no end of a cycle
  }
  knots = knots_within(std::move(knots), domain);
  CellData data = read_cells(source, knots);
  SplineProblem problem(data, std::move(knots), false);
  SplineSolution solution;
  solution.combined = problem.data();
  return {std::move(data), std::move(problem), std::move(solution), 0.0};
}

Band with_line(Band band, const Choice& choice) {
  const std::vector<double> line = line_coef(choice.problem.basis(), choice.data);
  for (std::size_t j = 0; j < band.size(); ++j) {
    if (band.weight(j) > 0.0) band.target(j) += left_side(band.equation(j), band.width(), &line[j]);
  }
  return band;
}

CyclicCurve::Part spline_curve(const SplineBasis& basis, const double* coef, double unit,
                               double level) {
  Pieces pieces = basis.pieces([&](std::size_t cell) {
    BandRow local{};
    for (int j = 0; j <= basis.degree; ++j) local[j] = coef[cell + j] * unit;
    return local;
  });
  for (std::size_t at = 0; at < pieces.coef.size(); at += basis.degree + 1)
    pieces.coef[at] += level;
  return std::make_shared<PiecewisePolynomial>(std::move(pieces), basis.domain());
}

}  // namespace fastcurve::core
