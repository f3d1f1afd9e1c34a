#include "fastcurve/core/curve_fitting.hpp"

#include <utility>

#include "inference/residual_grid.hpp"
#include "inference/with_noise.hpp"
#include "models/polynomial/solve.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {

CurveFitting::CurveFitting(int degree, NoiseMode noise) : degree_(degree), noise_(noise) {
  if (degree < 0 || degree > kMaxDegree) {
    refuse("degree must be between 0 and ", kMaxDegree, ", got ", degree);
  }
}

CurveFitting::CurveFitting(int degree, const std::optional<SummaryState>& state,
                           std::shared_ptr<const PolynomialFit> fit, NoiseMode noise)
    : CurveFitting(degree, noise) {
  if (state) summary_ = std::make_shared<Summary>(from_state(*state, degree));
  if (state && !state->residuals.empty() && summary_->curve()) {
    residuals_ =
        std::make_shared<ResidualGrid>(ResidualGrid::from_state(state->residuals, state->n));
  }
  fit_ = std::move(fit);
}

void CurveFitting::MAP(const Data& data, double lambda) { MAP(data, ridge_options(lambda)); }

void CurveFitting::MAP(const Data& data, const PolynomialOptions& options) {
  const PolynomialModel model(degree_, options);
  CurveFitting fresh(degree_, NoiseMode::independent);
  fresh.add(data);
  fresh.noise_ = noise_;
  if (!fresh.summary_) refuse_no_rows(data);
  fresh.fit_ = std::make_shared<PolynomialFit>(
      options.reweights() ? fit_as<PolynomialFit>(model, data)
                          : solve_summary(*fresh.summary_, degree_, options));
  *this = std::move(fresh);
}

void CurveFitting::add(const Data& data) {
  Summary more = summarise(data, degree_);
  if (more.n == 0) return;
  std::shared_ptr<const ResidualGrid> residuals;
  if (const auto curve = examines_noise(noise_, data.weighting) ? more.curve() : nullptr) {
    residuals = std::make_shared<ResidualGrid>(ResidualGrid::of_rows(*curve, Rows(data)));
  }
  absorb(std::make_shared<Summary>(std::move(more)), std::move(residuals));
}

void CurveFitting::merge(const CurveFitting& other) {
  if (other.degree_ != degree_) {
    refuse("only fittings of one degree can merge, got ", degree_, " and ", other.degree_);
  }
  if (other.noise_ != noise_) refuse("only fittings with the same noise option can merge");
  if (other.summary_) absorb(other.summary_, other.residuals_);
}

void CurveFitting::absorb(std::shared_ptr<const Summary> more,
                          std::shared_ptr<const ResidualGrid> residuals) {
  if (summary_) {
    auto all = std::make_shared<const Summary>(merged(*summary_, *more, degree_));
    const auto curve = residuals_ && residuals ? all->curve() : nullptr;
    residuals = curve ? std::make_shared<ResidualGrid>(ResidualGrid::merged(
                            *residuals_, *summary_->curve(), *residuals, *more->curve(), *curve))
                      : nullptr;
    more = std::move(all);
  }
  summary_ = std::move(more);
  residuals_ = std::move(residuals);
}

PolynomialFit CurveFitting::solve(double lambda) { return solve(ridge_options(lambda)); }

PolynomialFit CurveFitting::solve(const PolynomialOptions& options) {
  check_options(options, degree_);
  if (options.reweights()) refuse("a robust or quantile fit needs the rows themselves: use MAP");
  if (!summary_) refuse("there are no points to fit: the data added so far is empty or left out");
  PolynomialOptions chosen = options;
  if (options.noise == NoiseMode::automatic) chosen.noise = noise_;
  PolynomialFit result =
      solve_summary(*summary_, degree_, chosen, residuals_ ? &residuals_->residuals : nullptr);
  if (residuals_) {
    ResidualCells residuals = residuals_->residuals;
    residuals.rebase(*summary_->curve(), *result.curve());
    static_cast<Fit&>(result) = with_noise(result, std::move(residuals), chosen.noise);
  }
  fit_ = std::make_shared<PolynomialFit>(result);
  return result;
}

const std::shared_ptr<const PolynomialFit>& CurveFitting::fit() const {
  if (!fit_) throw std::logic_error("there is no fit yet: call MAP or solve first");
  return fit_;
}

std::int64_t CurveFitting::n() const { return summary_ ? summary_->n : 0; }

std::optional<SummaryState> CurveFitting::state() const {
  if (!summary_) return std::nullopt;
  SummaryState state = to_state(*summary_);
  if (residuals_) state.residuals = residuals_->state();
  return state;
}

}  // namespace fastcurve::core
