#include "fastcurve/core/spline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/finite.hpp"
#include "models/spline/natural.hpp"
#include "models/spline/penalty.hpp"
#include "models/spline/result.hpp"
#include "models/spline/shapes/shapes.hpp"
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

void check_smoothing(const Smoothing& smoothing) {
  if (!smoothing.local) return;
  const auto& [order, by_rank, x, log2_lambda] = *smoothing.local;
  if (order < 1 || order > PiecewisePolynomial::kMostDegree || x.empty() ||
      x.size() != log2_lambda.size() || !all_finite(x.data(), x.size()) ||
      !all_finite(log2_lambda.data(), x.size()) || !std::is_sorted(x.begin(), x.end())) {
    refuse("local smoothing needs an order from 1 to ", PiecewisePolynomial::kMostDegree,
           ", and one finite value for each of its finite, ascending x");
  }
}

class SplinePlan final : public Plan {
 public:
  SplinePlan(const SplineOptions& options, Interval domain) : options_(options), domain_(domain) {}

  std::shared_ptr<Fit> least_squares(const Data& data, const Step& step) override {
    const SplineOptions options = options_for(options_, step);
    const Rows rows(data);
    SplineSource source = source_of(rows, options.degree, domain_);
    if (auto fit = fit_natural(rows, source, options)) {
      return std::make_shared<SplineFit>(*std::move(fit));
    }
    if (domain_.lower < domain_.upper) source.memory = &memory_;
    return std::make_shared<SplineFit>(make_fit(source, choose(source, options), options));
  }

 private:
  const SplineOptions& options_;
  Interval domain_;
  SplineMemory memory_;
};

}  // namespace

SplineOptions options_for(SplineOptions options, const Step& step) {
  if (step.select || step.previous == nullptr) return options;
  const auto& previous = static_cast<const SplineFit&>(*step.previous);
  options.knots = previous.knots();
  options.smoothing = previous.smoothing();
  options.edf.reset();
  return options;
}

SplineSource source_of(const Rows& rows, int degree, Interval domain) {
  Survey found = survey(rows);
  if (found.n == 0) refuse_no_rows(rows.data());
  if (found.x.lower < found.x.upper) found.x = hull(found.x, domain);
  const auto factors = [&rows, degree, units = found.units()](const Cells& cells) {
    return factor_cells(rows, cells, degree, units);
  };
  const auto quantiles = [&rows, found](std::size_t count) {
    return spaced_by_rank(rows, found, count);
  };
  return {found, rows.data().weighting, quantiles, factors, &rows.data(), {}};
}

SplineFit::SplineFit(Fit fit, std::vector<double> knots, std::vector<double> coef,
                     Smoothing smoothing, Interval bounds)
    : Fit(std::move(fit)),
      knots_(std::move(knots)),
      coef_(std::move(coef)),
      smoothing_(std::move(smoothing)),
      bounds_(bounds) {
  if (knots_.size() < 2 || coef_.size() < knots_.size() ||
      coef_.size() >= knots_.size() + PiecewisePolynomial::kMostDegree) {
    refuse("no spline has ", knots_.size(), " knots and ", coef_.size(), " coefficients");
  }
  if (!all_finite(knots_.data(), knots_.size()) || !std::is_sorted(knots_.begin(), knots_.end()) ||
      !(smoothing_ >= 0.0)) {
    refuse("a spline needs finite, ascending knots, and smoothing that is not negative");
  }
  if (!(bounds.lower < bounds.upper)) refuse("a spline's bounds must ascend");
  check_smoothing(smoothing_);
}

void check_spline_options(const SplineOptions& options) {
  check_fit_options(options);
  check_shape_options(options);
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
  const Smoothing smoothing = options.smoothing.value_or(0.0);
  if (!(smoothing.value >= 0.0 && (smoothing.value < HUGE_VAL || smoothing.local))) {
    refuse("smoothing must be finite and not negative, got ", smoothing.value);
  }
  check_smoothing(smoothing);
  if (!is_penalised(options) && !options.knots && !options.knot_count) {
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

Flexibility SplineModel::flexibility() const {
  return options_.smoothing || options_.edf ? Flexibility::piecewise : Flexibility::local;
}

double SplineModel::nanoseconds(std::size_t rows) const {
  return (options_.smoothing ? 2e4 : 1e5) + 10.0 * static_cast<double>(rows);
}

std::unique_ptr<Plan> SplineModel::plan(const Data& data) const {
  if (options_.period) return plan_periodic(options_, data);
  if (options_.season) return plan_seasonal(options_, data);
  return std::make_unique<SplinePlan>(options_, survey(Rows(data)).x);
}

std::shared_ptr<Fit> SplineModel::least_squares(const Data& data) const {
  if (options_.period || options_.season) return Model::least_squares(data);
  return SplinePlan(options_, Survey().x).least_squares(data, {});
}

SplineFit fit_spline(const Data& data, const SplineOptions& options) {
  return fit_as<SplineFit>(SplineModel(options), data);
}

}  // namespace fastcurve::core
