#include "fastcurve/core/spline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/finite.hpp"
#include "models/spline/problem.hpp"
#include "models/spline/source.hpp"
#include "ranks/quantiles.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

void check_knots(std::vector<double> knots) {
  for (std::size_t i = 0; i < knots.size(); ++i) {
    if (!std::isfinite(knots[i])) refuse("knots must be finite, got ", knots[i], " at index ", i);
  }
  constexpr std::ptrdiff_t kMostWithEnds = kMostKnots + 2;
  if (knots.size() <= kMostWithEnds) return;
  std::sort(knots.begin(), knots.end());
  const std::ptrdiff_t count = std::unique(knots.begin(), knots.end()) - knots.begin();
  if (count > kMostWithEnds) refuse("knots must number at most ", kMostKnots, ", got ", count);
}

/// The knots span `domain` as well as the rows.
std::shared_ptr<Fit> fit_rows(const Data& data, const SplineOptions& options, Interval domain) {
  const Rows rows(data);
  Survey found = survey(rows);
  if (found.n == 0) refuse_no_rows(data);
  if (found.x.lower < found.x.upper) found.x = hull(found.x, domain);
  const auto factors = [&](const Cells& cells) {
    return factor_cells(rows, cells, options.degree, found.units());
  };
  const auto quantiles = [&](std::size_t count) { return spaced_by_rank(rows, found, count); };
  return std::make_shared<SplineFit>(
      fit_source({found, data.weighting, quantiles, factors, &data, {}}, options));
}

class SplinePlan final : public Plan {
 public:
  SplinePlan(const SplineOptions& options, Interval domain) : options_(options), domain_(domain) {}

  std::shared_ptr<Fit> least_squares(const Data& rows, const Step& step) override {
    if (step.select || step.previous == nullptr) return fit_rows(rows, options_, domain_);
    const auto& previous = static_cast<const SplineFit&>(*step.previous);
    SplineOptions kept = options_;
    kept.knots = previous.knots();
    kept.smoothing = previous.smoothing();
    kept.edf.reset();
    return fit_rows(rows, kept, domain_);
  }

 private:
  const SplineOptions& options_;
  Interval domain_;
};

}  // namespace

SplineFit::SplineFit(Fit fit, std::vector<double> knots, std::vector<double> coef, double smoothing,
                     int smoothing_exponent)
    : Fit(std::move(fit)),
      knots_(std::move(knots)),
      coef_(std::move(coef)),
      smoothing_(smoothing),
      smoothing_exponent_(smoothing_exponent) {
  const auto* pieces = dynamic_cast<const PiecewisePolynomial*>(curve().get());
  if (pieces == nullptr || knots_.size() < 2 || pieces->pieces().degree != degree() ||
      pieces->pieces().breaks.size() != knots_.size()) {
    refuse("the curve is no spline of ", knots_.size(), " knots and ", coef_.size(),
           " coefficients");
  }
  if (!all_finite(knots_.data(), knots_.size()) || !std::is_sorted(knots_.begin(), knots_.end()) ||
      !(smoothing >= 0.0)) {
    refuse("a spline needs finite, ascending knots, and smoothing that is not negative");
  }
}

double SplineFit::smoothing() const { return std::ldexp(smoothing_, smoothing_exponent_); }

void check_spline_options(const SplineOptions& options) {
  check_fit_options(options);
  if (options.degree < 1 || options.degree > PiecewisePolynomial::kMostDegree) {
    refuse("degree must be between 1 and ", PiecewisePolynomial::kMostDegree, ", got ",
           options.degree);
  }
  if (options.knots && options.knot_count) refuse("give knots or their count, not both");
  if (options.knots) check_knots(*options.knots);
  if (const int count = options.knot_count.value_or(0); count < 0 || count > kMostKnots) {
    refuse("knots must be between 0 and ", kMostKnots, ", got ", count);
  }
  if (options.smoothing && options.edf) refuse("give smoothing or edf, not both");
  if (const double value = options.smoothing.value_or(0.0); !(value >= 0.0 && value < HUGE_VAL)) {
    refuse("smoothing must be finite and not negative, got ", value);
  }
  if (options.smoothing == 0.0 && !options.knots && !options.knot_count) {
    refuse("smoothing=0 needs knots: without a penalty, they alone decide how smooth the curve is");
  }
  const int least = penalty_order(options.degree);
  if (const double edf = options.edf.value_or(least); !(edf >= least && edf < HUGE_VAL)) {
    refuse("edf must be finite and at least ", least, " at degree ", options.degree, ", got ", edf);
  }
}

SplineModel::SplineModel(SplineOptions options) : options_(std::move(options)) {
  check_spline_options(options_);
}

double SplineModel::nanoseconds(std::size_t rows) const {
  return (options_.smoothing ? 2e4 : 1e5) + 10.0 * static_cast<double>(rows);
}

std::unique_ptr<Plan> SplineModel::plan(const Data& data) const {
  return std::make_unique<SplinePlan>(options_, survey(Rows(data)).x);
}

std::shared_ptr<Fit> SplineModel::least_squares(const Data& data) const {
  return fit_rows(data, options_, Survey().x);
}

SplineFit fit_spline(const Data& data, const SplineOptions& options) {
  return fit_as<SplineFit>(SplineModel(options), data);
}

}  // namespace fastcurve::core
