#include "spline/smoothing.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/bracket.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// One rung of log lambda doubles a cubic's edf; no minimum of the criterion is narrower.
constexpr double kRung = 2.75;
// Four halvings of a rung leave a parabola an error of about 0.1% in lambda.
constexpr int kHalvings = 4;
// At this times (weight) (range)^3, the edf is within 2e-3 of a line's.
constexpr double kStraight = 10.0;
// At this share of the ratio of data to penalty, the penalty hardly acts.
constexpr double kRough = 1e-2;
// In log lambda: 1e18 beyond the marks, the lesser term is lost in the greater's rounding.
constexpr double kMargin = 41.0;
// Where the data prefer no lambda, as with three points, this slope picks the smoothest.
constexpr double kTilt = 1e-6;
constexpr double kEdfTolerance = 1e-12;  // relative; above the usual rounding of a trace
// Cross-validation overrules REML only if it gains this much, and this share of its score. Smooth
// signals do that by chance about once in a hundred.
constexpr double kLeastGain = 5.0;
constexpr double kLeastGainPerPoint = 0.02;
// Nearer to interpolation, its score is erratic.
constexpr double kMostEdfPerPoint = 0.8;

}  // namespace

SmoothingScale::SmoothingScale(const CellData& data, const SplineProblem& problem)
    : data_(data), problem_(problem) {
  const SplineBasis& basis = problem.basis();
  const double range = (basis.knots.back() - basis.knots.front()) * basis.scale();
  straight_ =
      std::log(kStraight * data.weight * std::pow(range, 2 * penalty_order(basis.degree) - 1));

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
  // Not the least, which comes from a B-spline that barely touches a point.
  const auto decile = ratios.begin() + static_cast<std::ptrdiff_t>(ratios.size() / 10);
  std::nth_element(ratios.begin(), decile, ratios.end());
  constexpr double kLeastRatio = 1e-200;  // keeps the penalty clear of underflow
  rough_ = std::min(std::log(kRough * std::max(*decile, kLeastRatio)), straight_);
}

double SmoothingScale::limited(double lambda) const {
  return std::clamp(lambda, std::exp(rough_ - kMargin), std::exp(straight_ + kMargin));
}

double SmoothingScale::by_reml() const {
  const int order = penalty_order(problem_.basis().degree);
  // -2 log of the restricted likelihood, with the noise level profiled out.
  const auto criterion = [&](double log_lambda) {
    const Band band = problem_.combined(std::exp(log_lambda));
    const double squares = problem_.data().leftover + band.leftover + data_.rounding;
    double sum = (order - kTilt) * log_lambda;
    for (std::size_t j = 0; j < band.size(); ++j) sum += std::log(band.weight(j)) - log_lambda;
    return sum + (data_.n - order) * std::log(squares);
  };

  // It can have several minima, so go down the whole ladder, and on for as long as it falls.
  std::vector<double> rungs;
  std::size_t best = 0;
  const auto at = [&](std::size_t rung) { return straight_ - kRung * static_cast<double>(rung); };
  for (std::size_t i = 0; at(i) > rough_ - (best + 1 == i ? kMargin : kRung); ++i) {
    rungs.push_back(criterion(at(i)));
    if (rungs[i] < rungs[best]) best = i;
  }
  double centre = at(best);
  if (best == 0 || best + 1 == rungs.size()) return std::exp(centre);

  double below = rungs[best + 1];
  double middle = rungs[best];
  double above = rungs[best - 1];
  double step = kRung;
  for (int i = 0; i < kHalvings; ++i) {
    step /= 2;
    const double lower = criterion(centre - step);
    const double upper = criterion(centre + step);
    if (lower < std::min(middle, upper)) {
      above = std::exchange(middle, lower);
      centre -= step;
    } else if (upper < middle) {
      below = std::exchange(middle, upper);
      centre += step;
    } else {
      below = lower;
      above = upper;
    }
  }
  const double bend = (above - middle) + (below - middle);
  return std::exp(bend > 0.0 ? centre + step * (below - above) / (2 * bend) : centre);
}

// REML takes a curve to be equally rough everywhere, and so takes a few sharp peaks for noise.
SplineSolution SmoothingScale::unblurred(double lambda) const {
  SplineSolution first = problem_.solve(lambda);
  const double start = first.cross_validation(data_);
  double score = start;
  for (;;) {
    const SplineSolution next = problem_.solve(limited(lambda * std::exp(-kRung / 3)));
    if (!(next.cross_validation(data_) < score) || next.edf > kMostEdfPerPoint * data_.n) break;
    score = next.cross_validation(data_);
    lambda = next.lambda;
  }
  if (start - score > std::max(kLeastGain, kLeastGainPerPoint * data_.n)) {
    return problem_.solve(lambda);
  }
  return first;
}

double SmoothingScale::by_edf(double edf) const {
  const auto edf_at = [&](double log_lambda) {
    const double found = problem_.solve(std::exp(log_lambda)).edf;
    return std::abs(found - edf) <= kEdfTolerance * edf ? edf : found;
  };
  double from = straight_;
  double edf_from = edf_at(from);
  const double step = edf_from < edf ? -2 * kRung : 2 * kRung;
  while (from > rough_ - kMargin && from < straight_ + kMargin) {
    const double to = from + step;
    const double edf_to = edf_at(to);
    if (step < 0.0 ? edf_to >= edf : edf_to <= edf) {
      const Bracket bracket = step < 0.0 ? Bracket{to, from, edf_to, edf_from, edf}
                                         : Bracket{from, to, edf_from, edf_to, edf};
      const auto many = [&](const double* at, std::size_t count, double* out) {
        std::transform(at, at + count, out, edf_at);
      };
      return std::exp(find_roots(many, {bracket})[0]);
    }
    from = to;
    edf_from = edf_to;
  }
  if (step < 0.0) {
    refuse("edf must be at most ", std::round(edf_from),
           ", all that these distinct x and knots allow, got ", edf);
  }
  return std::exp(from);
}

}  // namespace fastcurve::core
