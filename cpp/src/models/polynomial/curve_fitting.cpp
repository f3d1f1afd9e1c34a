#include "fastcurve/core/curve_fitting.hpp"

#include <utility>

#include "models/polynomial/solve.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {

CurveFitting::CurveFitting(int degree) : degree_(degree) {
  if (degree < 0 || degree > kMaxDegree) {
    refuse("degree must be between 0 and ", kMaxDegree, ", got ", degree);
  }
}

CurveFitting::CurveFitting(int degree, const std::optional<SummaryState>& state,
                           std::shared_ptr<const PolynomialFit> fit)
    : CurveFitting(degree) {
  if (state) summary_ = std::make_shared<Summary>(from_state(*state, degree));
  fit_ = std::move(fit);
}

void CurveFitting::MAP(const Data& data, double lambda) { MAP(data, ridge_options(lambda)); }

void CurveFitting::MAP(const Data& data, const PolynomialOptions& options) {
  const PolynomialModel model(degree_, options);
  CurveFitting fresh(degree_);
  fresh.add(data);
  if (!fresh.summary_) refuse_no_rows(data);
  fresh.fit_ = std::make_shared<PolynomialFit>(
      options.reweights() ? fit_as<PolynomialFit>(model, data)
                          : solve_summary(*fresh.summary_, degree_, options));
  *this = std::move(fresh);
}

void CurveFitting::add(const Data& data) {
  Summary more = summarise(data, degree_);
  if (more.n > 0) absorb(std::make_shared<Summary>(std::move(more)));
}

void CurveFitting::merge(const CurveFitting& other) {
  if (other.degree_ != degree_) {
    refuse("only fittings of one degree can merge, got ", degree_, " and ", other.degree_);
  }
  if (other.summary_) absorb(other.summary_);
}

void CurveFitting::absorb(std::shared_ptr<const Summary> more) {
  summary_ =
      summary_ ? std::make_shared<Summary>(merged(*summary_, *more, degree_)) : std::move(more);
}

PolynomialFit CurveFitting::solve(double lambda) { return solve(ridge_options(lambda)); }

PolynomialFit CurveFitting::solve(const PolynomialOptions& options) {
  check_options(options, degree_);
  if (options.reweights()) refuse("a robust or quantile fit needs the rows themselves: use MAP");
  if (!summary_) refuse("there are no points to fit: the data added so far is empty or left out");
  fit_ = std::make_shared<PolynomialFit>(solve_summary(*summary_, degree_, options));
  return *fit_;
}

const std::shared_ptr<const PolynomialFit>& CurveFitting::fit() const {
  if (!fit_) throw std::logic_error("there is no fit yet: call MAP or solve first");
  return fit_;
}

std::int64_t CurveFitting::n() const { return summary_ ? summary_->n : 0; }

std::optional<SummaryState> CurveFitting::state() const {
  return summary_ ? std::optional(to_state(*summary_)) : std::nullopt;
}

}  // namespace fastcurve::core
