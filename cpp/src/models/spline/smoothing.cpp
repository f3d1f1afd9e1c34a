#include "models/spline/smoothing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <utility>

#include "linalg/bracket.hpp"
#include "linalg/finite.hpp"
#include "models/spline/rounding.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// One rung of log lambda doubles a cubic's edf; no minimum of the criterion is narrower.
constexpr double kRung = 2.75;
// Three halvings of a rung leave a parabola an error of under 1% in lambda.
constexpr int kHalvings = 3;
// At this times (weight) (range)^3, the edf is within 2e-3 of a line's.
constexpr double kStraight = 10.0;
// At this share of the ratio of data to penalty, the penalty hardly acts.
constexpr double kRough = 1e-2;
// In log lambda: 1e18 beyond the marks, the lesser term is lost in the greater's rounding.
constexpr double kMargin = 41.0;
// Where the data prefer no lambda, as with three points, this slope picks the smoothest.
constexpr double kTilt = 1e-6;
constexpr double kEdfTolerance = 1e-12;  // relative; above the usual rounding of a trace
// A search that misses by more has met a jump, which only rounding makes.
constexpr double kMostEdfMiss = 1e-4;

/// -2 log of the restricted likelihood, with the noise level profiled out.
struct Reml {
  double complexity;  // falls as lambda grows
  double misfit;      // rises

  double sum() const { return complexity + misfit; }
};

Reml reml(const CellData& data, const SplineProblem& problem, const Scatter& scatter,
          double log_lambda) {
  const Band band = problem.combined(std::exp(log_lambda));
  const auto rank = static_cast<double>(problem.penalty().size());
  const double freedom = std::max(scatter.n - (static_cast<double>(band.size()) - rank), kTilt);
  const double squares = problem.data().leftover + band.leftover + data.rounding;
  const double variance = scatter.fitted(squares, freedom);
  return {band.log_determinant() - (rank + kTilt) * log_lambda,
          freedom * std::log(variance) + squares / variance};
}

/// From the values a rung below `centre`, at it and a rung above, of which the middle is least.
/// The steps are fixed, so that the result moves smoothly with the data.
template <class Function>
double refine_minimum(const Function& f, double centre, std::array<double, 3> values) {
  double step = kRung;
  for (int i = 0; i < kHalvings; ++i) {
    step /= 2;
    const int likelier = values[0] < values[2] ? 0 : 2;
    std::array<double, 3> halved = values;
    for (const int side : {likelier, 2 - likelier}) {
      const double point = centre + (side - 1) * step;
      halved[side] = f(point);
      if (halved[side] >= values[1]) continue;
      halved[1] = std::exchange(halved[side], values[side]);
      halved[2 - side] = values[1];
      centre = point;
      break;
    }
    values = halved;
  }
  const double bend = (values[0] - values[1]) + (values[2] - values[1]);
  return bend > 0.0 ? centre + step * (values[0] - values[2]) / (2 * bend) : centre;
}

}  // namespace

SmoothingScale::SmoothingScale(const CellData& data, const SplineProblem& problem, bool by_rank)
    : data_(data),
      problem_(problem),
      order_(static_cast<int>(problem.basis().size() - problem.penalty().size())) {
  const SplineBasis& basis = problem.basis();
  const double range = by_rank ? static_cast<double>(basis.size())
                               : (basis.knots.back() - basis.knots.front()) * basis.scale();
  straight_ = std::log(kStraight * data.weight * std::pow(range, 2 * order_ - 1));

  std::vector<double> penalty(basis.size() + basis.degree);
  for (std::size_t j = 0; j < problem.penalty().size(); ++j) {
    const Equation& row = problem.penalty()[j];
    for (int k = 0; k <= basis.degree; ++k) penalty[j + k] += row.weight * row.a[k] * row.a[k];
  }
  std::vector<double> ratios;
  for (std::size_t j = 0; j < basis.size(); ++j) {
    const double squares = problem.data().diagonal(j);
    if (squares > 0.0) ratios.push_back(squares / penalty[j]);
  }
  if (ratios.empty() || !all_finite(ratios.data(), ratios.size()) || !std::isfinite(straight_)) {
    refuse<Undetermined>(
        "x or the weights span too many orders of magnitude for a smoothing spline");
  }
  // Not the least, which comes from a B-spline that barely touches a point.
  const auto decile = ratios.begin() + static_cast<std::ptrdiff_t>(ratios.size() / 10);
  std::nth_element(ratios.begin(), decile, ratios.end());
  constexpr double kLeastRatio = 1e-200;  // keeps the penalty clear of underflow
  rough_ = std::min(std::log(kRough * std::max(*decile, kLeastRatio)), straight_);
}

double SmoothingScale::limited(double lambda) const {
  return std::clamp(lambda, std::exp(rough_ - kMargin), std::exp(straight_ + kMargin));
}

double SmoothingScale::by_reml(const Scatter& scatter) const {
  const auto at = [&](int rung) { return straight_ - kRung * rung; };
  std::map<int, Reml> known;
  const auto on = [&](int rung) -> const Reml& {
    if (known.count(rung) == 0) known[rung] = reml(data_, problem_, scatter, at(rung));
    return known[rung];
  };

  // There can be several minima, so no stretch of the ladder is left out unless the two terms at
  // its ends show that it holds nothing lower.
  int last = 1 + static_cast<int>((straight_ - rough_) / kRung);
  int best = on(last).sum() < on(0).sum() ? last : 0;
  for (std::deque<std::pair<int, int>> open{{0, last}}; !open.empty(); open.pop_front()) {
    const auto [top, bottom] = open.front();
    if (top + 1 == bottom || on(top).complexity + on(bottom).misfit > on(best).sum()) continue;
    const int middle = (top + bottom) / 2;
    if (on(middle).sum() < on(best).sum()) best = middle;
    open.insert(open.end(), {{top, middle}, {middle, bottom}});
  }
  while (best == last && at(last) > rough_ - kMargin / 2) {  // data with little or no noise
    ++last;
    if (on(last).sum() < on(best).sum()) best = last;
  }
  if (best == 0 || best == last) return std::exp(at(best));
  return std::exp(
      refine_minimum([&](double point) { return reml(data_, problem_, scatter, point).sum(); },
                     at(best), {on(best + 1).sum(), on(best).sum(), on(best - 1).sum()}));
}

// Over most of its range, log (edf - order) falls by 1 / (2 order) for each unit of log lambda.
SplineSolution SmoothingScale::by_edf(double edf) const {
  const auto level = [&](double value) { return std::log(value - order_ + kEdfTolerance * edf); };
  const double wanted = level(edf);
  const auto level_at = [&](double log_lambda) {
    const double found = problem_.edf(problem_.combined(std::exp(log_lambda)));
    return std::abs(found - edf) <= kEdfTolerance * edf ? wanted
                                                        : level(std::max<double>(found, order_));
  };
  const auto solved = [&](double log_lambda) {
    SplineSolution solution = problem_.solve(std::exp(log_lambda));
    if (!(std::abs(solution.edf - edf) <= kMostEdfMiss * edf)) refuse_as_lost();
    return solution;
  };
  double from =
      std::max(rough_, straight_ - std::log(kStraight) -
                           2 * order_ * std::log(widths_per_edf(order_) * (edf - order_ + 1)));
  double level_from = level_at(from);
  const double step = level_from < wanted ? -kRung : kRung;
  while (from > rough_ - kMargin && from < straight_ + kMargin) {
    const double to = from + step;
    const double level_to = level_at(to);
    if (step < 0.0 ? level_to >= wanted : level_to <= wanted) {
      const Bracket bracket = step < 0.0 ? Bracket{to, from, level_to, level_from, wanted}
                                         : Bracket{from, to, level_from, level_to, wanted};
      const auto many = [&](const double* at, std::size_t count, double* out) {
        std::transform(at, at + count, out, level_at);
      };
      return solved(find_roots(many, {bracket})[0]);
    }
    from = to;
    level_from = level_to;
  }
  if (step < 0.0) {
    refuse<Undetermined>("edf must be at most ", std::round(order_ + std::exp(level_from)),
                         ", all that these distinct x and knots allow, got ", edf);
  }
  return solved(from);
}

}  // namespace fastcurve::core
