#include "fastcurve/core/polynomial.hpp"

#include <utility>

#include "linalg/wide.hpp"
#include "runtime/errors.hpp"
#include "simd/kernels.hpp"

namespace fastcurve::core {

static_assert(simd::kMaxTerms == kMaxDegree + 1);

Polynomial::Polynomial(NewtonBasis basis, std::vector<double> coef, Interval domain)
    : Curve(domain), basis_(std::move(basis)), coef_(std::move(coef)) {
  if (basis_.scales.size() != basis_.nodes.size() || coef_.size() != basis_.nodes.size() + 1 ||
      basis_.size() > kMaxDegree + 1) {
    refuse("a polynomial needs as many scales as nodes, at most ", kMaxDegree,
           ", and one coefficient more; got ", basis_.scales.size(), ", ", basis_.nodes.size(),
           " and ", coef_.size());
  }
}

bool Polynomial::evaluate_quickly(const double* x, std::size_t n, double* out) const {
  const simd::NewtonForm form{basis_.size() - 1, basis_.nodes.data(), basis_.scales.data(),
                              coef_.data()};
  return simd::kernels().evaluate_newton(form, x, n, out);
}

double Polynomial::evaluate_without_overflow(double x) const {
  const Wide at = finite_stand_in(x);
  Wide value = coef_.back();
  for (int k = basis_.size() - 2; k >= 0; --k) {
    value = value * (at - basis_.nodes[k]) * basis_.scales[k] + coef_[k];
  }
  return static_cast<double>(value);
}

}  // namespace fastcurve::core
