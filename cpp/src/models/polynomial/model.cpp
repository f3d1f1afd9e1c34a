#include <utility>

#include "fastcurve/core/curve_fitting.hpp"
#include "inference/with_noise.hpp"
#include "models/polynomial/solve.hpp"
#include "models/polynomial/tap.hpp"
#include "rows/survey.hpp"

namespace fastcurve::core {
namespace {

Summary summarise_some(const Data& data, int degree, ResidualTap* tap = nullptr) {
  Summary summary = summarise(data, degree, tap);
  if (summary.n == 0) refuse_no_rows(data);
  return summary;
}

std::shared_ptr<Fit> solve_rows(const Summary& summary, const Data& data, int degree,
                                const PolynomialOptions& options) {
  std::optional<ResidualCells> residuals;
  if (options.choose_degree && examines_noise(options.noise, data.weighting)) {
    const auto curve = summary.curve();
    if (curve) residuals = residuals_of(*curve, Rows(data), summary.n, degree + 1.0);
  }
  return std::make_shared<PolynomialFit>(
      solve_summary(summary, degree, options, residuals ? &*residuals : nullptr));
}

// The basis follows the weights, so each solve takes its own from a sample.
class PolynomialPlan final : public Plan {
 public:
  PolynomialPlan(int degree, PolynomialOptions options, Interval domain)
      : degree_(degree),
        options_(std::move(options)),
        choose_(options_.choose_degree),
        domain_(domain) {}

  std::shared_ptr<Fit> least_squares(const Data& rows, const Step& step) override {
    const bool kept = !step.select && step.previous != nullptr;
    const int degree = kept ? static_cast<const PolynomialFit&>(*step.previous).degree() : degree_;
    options_.choose_degree = choose_ && !kept;
    Summary summary = summarise_some(rows, degree);
    if (options_.choose_degree &&
        (summary.domain.lower > domain_.lower || summary.domain.upper < domain_.upper)) {
      // A curve that rises on toward rows of weight zero does not swing, so they have no say.
      const std::shared_ptr<Fit> chosen = solve_rows(summary, rows, degree, options_);
      return least_squares(rows, {chosen.get(), false});
    }
    summary.domain = domain_;
    return solve_rows(summary, rows, degree, options_);
  }

 private:
  int degree_;
  PolynomialOptions options_;
  bool choose_;
  Interval domain_;
};

}  // namespace

PolynomialModel::PolynomialModel(int degree, PolynomialOptions options)
    : degree_(CurveFitting(degree).degree()), options_(std::move(options)) {
  check_options(options_, degree_);
}

double PolynomialModel::nanoseconds(std::size_t rows) const {
  return (1000.0 + static_cast<double>(rows)) * (degree_ + 1);
}

std::vector<std::string> PolynomialModel::parameter_names() const {
  return coef_names(options_.choose_degree ? 0 : degree_ + 1);
}

std::unique_ptr<Plan> PolynomialModel::plan(const Data& data) const {
  return std::make_unique<PolynomialPlan>(degree_, options_, survey(Rows(data)).x);
}

std::shared_ptr<Fit> PolynomialModel::least_squares(const Data& data) const {
  const bool tapped = examines_noise(options_.noise, data.weighting) && !options_.reweights() &&
                      !options_.choose_degree && options_.ridge == 0.0 && options_.through.empty();
  ResidualTap tap;
  const Summary summary = summarise_some(data, degree_, tapped ? &tap : nullptr);
  std::shared_ptr<Fit> fit = solve_rows(summary, data, degree_, options_);
  if (std::optional<ResidualCells> residuals = tap.residuals_from(*fit->curve())) {
    *fit = with_noise(*fit, std::move(*residuals), options_.noise);
  }
  return fit;
}

}  // namespace fastcurve::core
