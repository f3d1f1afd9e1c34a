// Settles the knots and the smoothing.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "models/spline/evidence.hpp"
#include "models/spline/knots.hpp"
#include "models/spline/result.hpp"
#include "models/spline/smoothing.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Up to this many distinct x, each keeps its knot.
constexpr std::size_t kFewKnots = 50;
// The search for default knots starts from this many times sqrt(n), so that its cost soon falls
// below that of reading the data, and from every x of data too small to test for missed detail.
constexpr double kKnotsPerRoot = 3.0;
constexpr std::int64_t kFewRows = 600;
constexpr std::size_t kMostAtFirst = 2500;
constexpr std::size_t kGrowth = 4;
// Keeps the memory of a search under 40 MB.
constexpr std::size_t kMostDefaultKnots = 20000;
// With fewer knots to a degree of freedom, it is they that smooth, and not the penalty.
constexpr double kLeastKnotsPerEdf = 2.0;
// With this many, more would move the curve by under 1% of its error.
constexpr double kAmpleKnotsPerEdf = 5.0;
// Fewer knots than degrees of freedom are tried from this share down, by this factor at a time.
constexpr double kLeaner = 0.7;
constexpr double kLeastLeanCells = 4.0;
// Knots that leave this share of the variation have resolved nine digits of noise-free data.
constexpr double kResolved = 1e-18;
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

SplineSolution smooth(const SplineSource& source, const CellData& data,
                      const SplineProblem& problem, const SplineOptions& options) {
  const SmoothingScale scale(data, problem);
  if (options.edf) return scale.by_edf(*options.edf);
  if (!options.smoothing) return scale.unblurred(scale.by_reml());
  const int exponent = -smoothing_exponent(problem.basis(), source.survey.units());
  return problem.solve(scale.limited(std::ldexp(*options.smoothing, exponent)));
}

CellData read_cells(const SplineSource& source, const std::vector<double>& edges) {
  Cells cells(edges);
  CellFactors factors = source.factors(cells);
  return {std::move(cells), std::move(factors), source.survey};
}

SplineFit fit_on_knots(const SplineSource& source, std::vector<double> knots,
                       const SplineOptions& options) {
  const bool penalised = options.smoothing != 0.0;
  if (penalised) knots = separated(knots);
  const CellData data = read_cells(source, knots);
  const SplineProblem problem(data, std::move(knots), penalised);
  if (!penalised) refuse_undetermined(source, data, problem, options);
  SplineSolution solution = penalised ? smooth(source, data, problem, options) : problem.solve(0.0);
  return make_fit(source, data, problem, std::move(solution), options);
}

std::size_t first_count(std::int64_t n, const SplineOptions& options) {
  const double usual = n <= kFewRows ? kFewRows : kKnotsPerRoot * std::sqrt(static_cast<double>(n));
  const double wanted = kGrowth * options.edf.value_or(0.0);
  return static_cast<std::size_t>(
      std::clamp<double>(wanted, std::min<double>(usual, kMostAtFirst), kMostKnots));
}

// With many points of a very smooth curve, REML leaves more wiggles than the best fit has, and
// lean knots remove them. A set is taken only if the next leaner one also beats the fine knots in
// cross-validation, which leaves it a margin against bias.
std::optional<SplineFit> fit_on_lean_knots(const SplineSource& source, const CellData& data,
                                           const CrossValidation& score, const SplineSolution& fine,
                                           const SplineOptions& options) {
  const auto problem_of = [&](double cells) {
    return SplineProblem(data, thinned(data, fine, cells), true);
  };
  double cells = kLeaner * fine.edf;
  double enough = 0.0;
  while (kLeaner * cells >= kLeastLeanCells) {
    const SplineProblem leaner = problem_of(kLeaner * cells);
    const SplineSolution found = leaner.solve(SmoothingScale(data, leaner).by_reml());
    if (score(found) >= score(fine)) break;
    enough = cells;
    cells *= kLeaner;
  }
  if (enough == 0.0) return std::nullopt;
  const SplineProblem problem = problem_of(enough);
  return make_fit(source, data, problem, smooth(source, data, problem, options), options);
}

SplineFit fit_on_ample_knots(const SplineSource& source, const CellData& data,
                             const SplineSolution& fine, const SplineOptions& options) {
  const double cells = std::max<double>(kAmpleKnotsPerEdf * fine.edf, kFewKnots);
  const SplineProblem problem(data, thinned(data, fine, cells), true);
  SplineSolution solution =
      options.edf ? smooth(source, data, problem, options) : problem.solve(fine.lambda);
  return make_fit(source, data, problem, std::move(solution), options);
}

// Smooths on more knots than the data needs, then keeps those that the fit uses. Nothing if it
// needs more than these, which are as fine as `count` quantiles; without a count, no finer exist.
std::optional<SplineFit> fit_from_fine_knots(const SplineSource& source,
                                             const std::vector<double>& knots,
                                             std::optional<double> count,
                                             const SplineOptions& options) {
  const CellData data = read_cells(source, knots);
  const SplineProblem fine(data, knots, true);
  if (options.edf || fine.data().leftover <= kResolved * data.total) count.reset();
  if (count && misses_detail(data, fine)) return std::nullopt;
  const SplineSolution solution = smooth(source, data, fine, options);
  if (!options.smoothing && !options.edf && source.survey.n > kFewRows) {
    const CrossValidation score(data, fine);
    if (auto lean = fit_on_lean_knots(source, data, score, solution, options)) return lean;
  }
  if (count && kLeastKnotsPerEdf * solution.edf > *count) return std::nullopt;
  return fit_on_ample_knots(source, data, solution, options);
}

SplineFit fit_on_default_knots(const SplineSource& source, const SplineOptions& options) {
  const std::int64_t n = source.survey.n;
  if (!source.ready_edges.empty()) {
    const double count = static_cast<double>(n) / source.most_ready_rows;
    if (count >= kGrowth * options.edf.value_or(0.0)) {
      auto fit = fit_from_fine_knots(source, separated(source.ready_edges), count, options);
      if (fit) return *std::move(fit);
    }
  }
  for (std::size_t count = first_count(n, options);;
       count = std::min(kGrowth * count, kMostDefaultKnots)) {
    std::vector<double> knots = source.quantiles(count);
    const bool every_x = knots.size() < count || static_cast<std::int64_t>(count) >= n;
    knots = knots_within(std::move(knots), source.survey.x);
    if (knots.size() <= kFewKnots) return fit_on_knots(source, std::move(knots), options);
    knots = separated(every_x ? knots : with_wide_cells_cut(knots));
    const bool finest = every_x || count >= kMostDefaultKnots;
    auto fit = fit_from_fine_knots(source, knots,
                                   finest ? std::nullopt : std::optional<double>(count), options);
    if (fit) return *std::move(fit);
  }
}

}  // namespace

SplineFit fit_source(const SplineSource& source, const SplineOptions& options) {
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
  if (options.knots) return fit_on_knots(source, given_knots(options, domain), options);
  if (!options.knot_count) return fit_on_default_knots(source, options);
  const std::size_t count = static_cast<std::size_t>(*options.knot_count) + 2;
  std::vector<double> knots = source.quantiles(count);
  if (knots.size() == count) knots = {knots.begin() + 1, knots.end() - 1};  // a sample's ends
  return fit_on_knots(source, knots_within(std::move(knots), domain), options);
}

}  // namespace fastcurve::core
