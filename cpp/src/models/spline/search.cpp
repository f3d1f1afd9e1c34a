// Settles the knots and the smoothing.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "linalg/scaling.hpp"
#include "models/spline/candidates.hpp"
#include "models/spline/knots.hpp"
#include "models/spline/penalty.hpp"
#include "models/spline/smoothing.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// The search for detail starts from this many cells, and a round of it adds up to as many again.
constexpr std::size_t kFirstCells = 1024;
constexpr int kMostRounds = 6;
// With this many, more would move the curve by under 1% of its error.
constexpr double kKnotsPerEdf = 4.0;
// A smaller share of a B-spline's sum of squares is what rounding leaves of a dependent column.
constexpr double kLeastPivot = 1e-25;

void refuse_undetermined(const SplineSource& source, const CellData& data,
                         const SplineProblem& problem, const SplineOptions& options) {
  const SplineBasis& basis = problem.basis();
  for (std::size_t j = 0; j < basis.size(); ++j) {
    if (problem.data().weight(j) > kLeastPivot * problem.data().diagonal(j)) continue;
    std::size_t first = j - std::min<std::size_t>(j, basis.degree);
    std::size_t end = std::min(j + 1, basis.cells());
    while (first > 0 && data.is_empty(first - 1)) --first;
    while (end < basis.cells() && data.is_empty(end)) ++end;
    refuse<Undetermined>(
        "smoothing=0 leaves the spline undetermined between x = ",
        options.text_of(basis.knots[first]), " and ", options.text_of(basis.knots[end]),
        ": that stretch is empty or has too few distinct x for its knots; remove knots there, "
        "lower the degree or use smoothing=\"auto\"",
        source.weighting == Weighting::none
            ? ""
            : " (a point 1e24 times lighter than its neighbour counts for none)");
  }
}

/// Those of an earlier solve serve, unless that had fewer rows.
std::vector<double> quantiles_of(const SplineSource& source, std::size_t count) {
  SplineMemory* memory = source.memory;
  if (memory == nullptr || source.survey.n < memory->n) return source.quantiles(count);
  if (source.survey.n > std::exchange(memory->n, source.survey.n)) memory->quantiles.clear();
  std::vector<double>& known = memory->quantiles[count];
  if (known.empty()) known = source.quantiles(count);
  return known;
}

/// At `count` quantiles, or at every x if there are no more.
std::vector<double> spread_knots(const SplineSource& source, std::size_t count) {
  const std::vector<double>& ready = source.ready_edges;
  const auto n = static_cast<double>(source.survey.n);
  std::vector<double> knots = quantiles_of(source, count);
  const bool every_x = knots.size() < count || static_cast<double>(count) >= n;
  knots = knots_within(std::move(knots), source.survey.x);
  if (every_x) return separated(knots);
  knots = with_wide_cells_cut(knots);
  if (ready.empty() || static_cast<double>(count) * source.most_ready_rows > n) return knots;
  for (double& knot : knots) knot = *std::lower_bound(ready.begin(), ready.end(), knot);
  return knots_within(std::move(knots), source.survey.x);
}

/// The most degrees of freedom that a number as smoothing leaves: those of evenly spread rows that
/// all have the largest weight.
double most_edf(const SplineSource& source, const Smoothing& smoothing, int order) {
  const Survey& survey = source.survey;
  const double log2_ratio = std::log2(static_cast<double>(survey.n)) + survey.weight_exponent +
                            (2 * order - 1) * std::log2(survey.x.upper - survey.x.lower) -
                            std::log2(smoothing.value) - smoothing.exponent;
  return 1.0 + std::exp2(log2_ratio / (2 * order)) / widths_per_edf(order);
}

bool is_local(const SplineOptions& options) {
  return options.smoothing && options.smoothing->local &&
         options.smoothing->local->order <= options.degree;
}

/// Unless both they and the smoothing are to be chosen. They do not depend on y.
std::vector<double> settled_knots(const SplineSource& source, const SplineOptions& options) {
  const Interval domain = source.survey.x;
  if (options.knots) return given_knots(options, domain);
  if (options.knot_count) {
    const std::size_t count = static_cast<std::size_t>(*options.knot_count) + 2;
    std::vector<double> knots = quantiles_of(source, count);
    if (knots.size() == count) knots = {knots.begin() + 1, knots.end() - 1};  // a sample's ends
    return knots_within(std::move(knots), domain);
  }
  const Smoothing smoothing = options.smoothing.value_or(0.0);
  if (is_local(options)) {
    std::vector<double> knots = quantiles_of(source, kFewKnots + 1);
    if (knots.size() <= kFewKnots) return knots_within(std::move(knots), domain);
    // The places of its lambdas lie between the knots that it was made for, so take twice as many.
    knots = smoothing.local->x;
    for (std::size_t i = knots.size(); --i > 0 && knots.size() < kMostKnots;) {
      knots.push_back(knots[i - 1] / 2 + knots[i] / 2);
    }
    return knots_within(std::move(knots), domain);
  }
  const double edf =
      options.edf ? *options.edf : most_edf(source, smoothing, penalty_order(options.degree));
  return spread_knots(source, static_cast<std::size_t>(std::clamp<double>(
                                  kKnotsPerEdf * edf, kFewKnots + 1, kMostKnots / 2.0)));
}

/// The edges, with those cells cut up that may hide detail. Empty if there is no more to be had.
std::vector<double> finer_edges(const SplineSource& source, const CellData& data,
                                const Detail& detail) {
  const std::vector<char>& wanted = detail.unresolved;
  const std::size_t count = std::count(wanted.begin(), wanted.end(), 1);
  const std::size_t cells = data.cells.size();
  if (count == 0 || cells >= kMostKnots) return {};
  if (2 * count > cells) return spread_knots(source, std::min<std::size_t>(8 * cells, kMostKnots));
  const double most_parts = std::max(4.0, 4.0 * kFirstCells / static_cast<double>(count));
  const std::vector<double>& edges = data.cells.edges();
  std::vector<double> finer;
  for (std::size_t c = 0; c < cells; ++c) {
    finer.push_back(edges[c]);
    if (wanted[c] == 0) continue;
    const int parts = static_cast<int>(std::min(2 * data.counts[c], most_parts));
    for (int i = 0; i < parts; ++i) {
      finer.push_back(edges[c] + (edges[c + 1] - edges[c]) / parts * (i + kGoldenShare));
    }
  }
  return knots_within(std::move(finer), source.survey.x);
}

Choice choose_all(const SplineSource& source, const SplineOptions& options) {
  const bool given = options.knots || options.knot_count;
  std::vector<double> edges = given ? separated(settled_knots(source, options))
                              : source.ready_edges.empty() ? spread_knots(source, kFirstCells)
                                                           : source.ready_edges;
  FineNoise noise;
  for (int round = 0;; ++round) {
    CellData data = read_cells(source, std::move(edges));
    if (round == 0 || (source.in_memory == nullptr && !noise.confirmed)) {
      const bool coarse = data.cells.edges().size() < source.ready_edges.size();
      noise = coarse ? noise_of(source, read_cells(source, source.ready_edges), options.noise)
                     : noise_of(source, data, options.noise);
    }
    Scatter scatter(noise, data, source.survey.units());
    const Detail detail = find_detail(data, scatter);
    edges =
        given || round == kMostRounds ? std::vector<double>() : finer_edges(source, data, detail);
    if (edges.size() > data.cells.edges().size()) continue;
    std::vector<double> knots = given ? data.cells.edges() : knots_for(data, detail);
    scatter.see_at(data, detail.rows);
    return choose_smoothing(source, std::move(data), std::move(knots), scatter, detail);
  }
}

}  // namespace

CellData read_cells(const SplineSource& source, std::vector<double> edges) {
  Cells cells(std::move(edges));
  CellFactors factors = source.factors(cells);
  return {std::move(cells), std::move(factors), source.survey};
}

Choice choose(const SplineSource& source, const SplineOptions& options) {
  const Interval domain = source.survey.x;
  if (domain.lower == domain.upper) {
    refuse<Undetermined>("a spline needs at least 2 distinct x values, got 1: every x is ",
                         options.text_of(domain.lower));
  }
  if (domain.upper - domain.lower == HUGE_VAL) {
    refuse<Undetermined>("x must span less than the largest float64, got ", domain.lower, " to ",
                         domain.upper);
  }
  if (domain.upper - domain.lower < std::numeric_limits<double>::min()) {
    refuse<Undetermined>("x must span at least the smallest normal float64, got ", domain.lower,
                         " to ", domain.upper, "; scale it up");
  }
  if (!options.smoothing && !options.edf) return choose_all(source, options);

  const bool penalised = is_penalised(options);
  const bool local = is_local(options);
  std::vector<double> knots = settled_knots(source, options);
  SplineMemory own;
  SplineMemory& memory = source.memory != nullptr ? *source.memory : own;
  if (!memory.cells || memory.cells->edges() != knots) {
    if (penalised) knots = separated(knots);
    memory.cells.emplace(knots);
    memory.penalty.clear();
  }
  CellData data(*memory.cells, source.factors(*memory.cells), source.survey);
  SplineProblem problem(data, std::move(knots), false);
  if (penalised && !local) {
    if (memory.penalty.empty()) memory.penalty = plain_penalty(problem.basis());
    problem.set_penalty(memory.penalty);
  }
  const CellUnits units = source.survey.units();
  const int exponent = PenaltyForm{penalty_order(options.degree)}.exponent(problem.basis(), units);
  Smoothing smoothing = options.smoothing.value_or(0.0);
  SplineSolution solution;
  if (!penalised) {
    refuse_undetermined(source, data, problem, options);
    solution = problem.solve(0.0);
  } else if (local) {
    problem.set_penalty(from_local_penalty(problem.basis(), data, units, *smoothing.local));
    solution = problem.solve(1.0);
  } else if (options.smoothing) {
    smoothing.local = nullptr;
    const double lambda = std::ldexp(smoothing.value, smoothing.exponent - exponent);
    solution = problem.solve(SmoothingScale(data, problem).limited(lambda));
  } else {
    solution = SmoothingScale(data, problem).by_edf(*options.edf);
    smoothing.value = solution.lambda;
    smoothing.exponent = exponent;
  }
  return {std::move(data), std::move(problem), std::move(solution), std::move(smoothing)};
}

}  // namespace fastcurve::core
