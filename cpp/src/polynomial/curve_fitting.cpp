#include "fastcurve/core/curve_fitting.hpp"

#include <cmath>

#include "polynomial/solve.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {

CurveFitting::CurveFitting(int degree) : degree_(degree) {
  if (degree < 0 || degree > kMaxDegree) {
    refuse("degree must be between 0 and ", kMaxDegree, ", got ", degree);
  }
}

void CurveFitting::MAP(const Data& data, double lambda) {
  if (!(lambda >= 0.0 && std::isfinite(lambda))) {
    refuse("ridge (lambda) must be finite and not negative, got ", lambda);
  }
  const Summary summary = summarise(data, degree_);
  if (summary.n == 0) refuse_no_rows(data);
  fit_ = std::make_shared<PolynomialFit>(solve(summary, degree_, lambda));
}

const std::shared_ptr<const PolynomialFit>& CurveFitting::fit() const {
  if (!fit_) throw std::logic_error("there is no fit yet: call MAP first");
  return fit_;
}

}  // namespace fastcurve::core
