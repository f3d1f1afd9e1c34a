#include "models/spline/shapes/constraints.hpp"

#include <algorithm>
#include <cmath>

#include "models/spline/shapes/shapes.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Bounds are drawn in by this share of y, so that rounding takes no value past them.
constexpr double kBoundsMargin = 0x1p-46;

void check_period(const char* name, const std::optional<double>& period) {
  if (period && !(std::isnormal(*period) && *period > 0.0)) {
    refuse(name, " must be positive and finite, got ", *period);
  }
}

}  // namespace

void check_shape_options(const ShapeOptions& options) {
  if (!(options.bounds.lower < options.bounds.upper)) {
    refuse("bounds must be (lower, upper) with lower < upper, got (", options.bounds.lower, ", ",
           options.bounds.upper, ")");
  }
  check_period("period", options.period);
  check_period("season", options.season);
  if (options.period && options.season) {
    refuse("give period or season, not both: period is a cycle alone, and season one on a trend");
  }
  if (options.period && options.has_shape()) {
    refuse("shape does not combine with period: only a constant both repeats and has a shape");
  }
  if (options.season && options.has_bounds()) {
    refuse("bounds does not combine with season: a fixed cycle on a trend that continues straight ",
           "cannot keep to them; fit the logarithm or the logit of y instead");
  }
}

// Rules that others imply are left out, as they would make the solution's multipliers ambiguous.
std::vector<Inequality> rules_of(const ShapeOptions& shape, const SplineBasis& basis,
                                 const CellUnits& units) {
  const auto rise = static_cast<double>(shape.direction);
  const auto bend = static_cast<double>(shape.curvature);
  const std::size_t last = basis.size() - 1;
  const auto scaled = [&](double y) { return y * units.y_scale - units.level * units.y_scale; };
  const Interval bounds{scaled(shape.bounds.lower), scaled(shape.bounds.upper)};
  const auto margin = [&](double bound) {
    const double size = 1.0 + std::abs(bound) + std::abs(units.level * units.y_scale) / 16;
    return std::min(kBoundsMargin * size, (bounds.upper - bounds.lower) / 4);
  };
  // Between the places of coefficients j and j + 1, times the degree.
  const auto span = [&](std::size_t j) {
    return basis.padded(j + basis.degree + 1) - basis.padded(j + 1);
  };

  std::vector<Inequality> rules;
  for (std::size_t j = 0; j <= last; ++j) {
    for (const double side : {1.0, -1.0}) {
      const double bound = side > 0.0 ? bounds.lower : bounds.upper;
      const bool may_touch =
          rise != 0.0 ? j == (rise == side ? 0 : last) : bend != -side || j == 0 || j == last;
      if (std::isfinite(bound) && may_touch)
        rules.push_back({j, {side}, side * bound + margin(bound)});
    }
    if (rise != 0.0 && j < last && (bend == 0.0 || j == (rise == bend ? 0 : last - 1))) {
      rules.push_back({j, {-rise, rise}, 0.0});
    }
    if (bend != 0.0 && j + 2 <= last) {
      const double share = span(j) / (span(j) + span(j + 1));
      rules.push_back({j, {bend * (1.0 - share), -bend, bend * share}, 0.0});
    }
  }
  return rules;
}

std::vector<double> line_coef(const SplineBasis& basis, const CellData& data) {
  std::vector<double> line(basis.size() + basis.degree);
  for (std::size_t j = 0; j < basis.size(); ++j)
    line[j] = data.offset + data.slope * basis.abscissa(j);
  return line;
}

void constrain(Choice& choice, const CellUnits& units, const ShapeOptions& shape) {
  if (!shape.has_shape() && !shape.has_bounds()) return;
  const SplineBasis& basis = choice.problem.basis();
  SplineSolution& solution = choice.solution;
  const std::vector<double> line = line_coef(basis, choice.data);
  std::vector<Inequality> rules = rules_of(shape, basis, units);
  for (Inequality& rule : rules) rule.least -= rule.at(line);
  impose(rules, solution.combined, choice.data.weight, &Band::solve, solution.coef);
  solution.rss = choice.problem.data().sum_at(solution.coef);
  solution.combined.leftover = solution.combined.sum_at(solution.coef);
}

void stop_at_bounds(Pieces& pieces, Interval bounds) {
  const std::ptrdiff_t terms = pieces.degree + 1;
  for (const double side : {-1.0, 1.0}) {
    const bool left = side < 0.0;
    double* line = left ? pieces.coef.data() : &pieces.coef.back() + 1 - terms;
    const double origin = left ? pieces.origins.front() : pieces.origins.back();
    const double bound = side * line[1] > 0.0 ? bounds.upper : bounds.lower;
    const double gap = (bound - line[0]) * (1.0 - kBoundsMargin);
    const double x = std::nextafter(origin + gap / line[1] / pieces.scale, origin);
    if (!std::isfinite(bound) || line[1] == 0.0 || !std::isfinite(x)) continue;
    if (!(side * (x - (left ? pieces.breaks.front() : pieces.breaks.back())) > 0.0)) {
      line[1] = 0.0;
      continue;
    }
    pieces.breaks.insert(left ? pieces.breaks.begin() : pieces.breaks.end(), x);
    pieces.origins.insert(left ? pieces.origins.begin() : pieces.origins.end(), x);
    *pieces.coef.insert(left ? pieces.coef.begin() : pieces.coef.end(), terms, 0.0) = bound;
  }
}

}  // namespace fastcurve::core
