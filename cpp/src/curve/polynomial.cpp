#include "fastcurve/core/polynomial.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "curve/newton_basis.hpp"
#include "linalg/finite.hpp"
#include "linalg/wide.hpp"
#include "runtime/errors.hpp"
#include "simd/kernels.hpp"

namespace fastcurve::core {
namespace {

static_assert(simd::kMaxTerms == kMaxDegree + 1);

// A fit leaves each Newton coefficient uncertain by about this share of the largest.
constexpr double kCoefficientError = 0x1p-49;

/// The Taylor coefficient of this order, by Horner's rule on a power series. factor(k) and slope(k)
/// are the value and derivative of the k-th factor.
template <class Number, class Coef, class Factor, class Slope>
Number taylor_coefficient(int degree, int order, const Coef& coef, const Factor& factor,
                          const Slope& slope) {
  std::vector<Number> series(order + 1);
  series[0] = coef(degree);
  for (int k = degree - 1; k >= 0; --k) {
    const Number value = factor(k);
    for (int j = order; j > 0; --j) series[j] = series[j] * value + series[j - 1] * slope(k);
    series[0] = series[0] * value + coef(k);
  }
  return series[order];
}

Wide factorial(int n) {
  Wide product = 1.0;
  for (int k = 2; k <= n; ++k) product *= static_cast<double>(k);
  return product;
}

Wide wide_derivative(const NewtonBasis& basis, const std::vector<double>& coef, int order,
                     const Wide& x) {
  return factorial(order) * taylor_coefficient<Wide>(
                                basis.size() - 1, order, [&](int k) { return coef[k]; },
                                [&](int k) { return (x - basis.nodes[k]) * basis.scales[k]; },
                                [&](int k) { return basis.scales[k]; });
}

WideVector wide_chebyshev(const NewtonBasis& basis, const std::vector<double>& coef,
                          Interval range) {
  WideVector wide(coef.size());
  std::copy(coef.begin(), coef.end(), wide.begin());
  const Wide radius = (Wide(range.upper) - range.lower) * 0.5;
  return product(in_chebyshev(basis, range.lower + radius, radius), wide);
}

}  // namespace

void check_basis(const NewtonBasis& basis) {
  if (basis.scales.size() != basis.nodes.size() || basis.nodes.size() > kMaxDegree) {
    refuse("a Newton basis needs as many scales as nodes, at most ", kMaxDegree, "; got ",
           basis.scales.size(), " and ", basis.nodes.size());
  }
  for (std::size_t k = 0; k < basis.nodes.size(); ++k) {
    if (!std::isfinite(basis.nodes[k]) ||
        basis.scales[k] != power_of_two(exponent_of(basis.scales[k]))) {
      refuse("a Newton basis needs finite nodes and scales that are powers of two");
    }
  }
}

Polynomial::Polynomial(NewtonBasis basis, std::vector<double> coef, Interval domain, int order)
    : Curve(domain), basis_(std::move(basis)), coef_(std::move(coef)), order_(order) {
  check_basis(basis_);
  if (coef_.size() != basis_.nodes.size() + 1 || order < 0 || order > basis_.size()) {
    refuse("a polynomial of degree ", basis_.nodes.size(), " cannot have ", coef_.size(),
           " coefficients and a derivative order of ", order);
  }
  for (const double scale : basis_.scales) unit_exponent_ += exponent_of(scale);
  unit_exponent_ /= std::max(1, basis_.size() - 1);
}

bool Polynomial::evaluate_quickly(const double* x, std::size_t n, double* out) const {
  const simd::NewtonForm form{basis_.size() - 1, basis_.nodes.data(), basis_.scales.data(),
                              coef_.data()};
  if (order_ == 0) return simd::kernels().evaluate_newton(form, x, n, out);
  const Wide gain = ldexp(factorial(order_), in_own_unit_ ? 0 : order_ * unit_exponent_);
  // A gain beyond a double's range becomes NaN, which sends every value the slow way.
  const double rounded = std::abs(gain.exponent()) < kMaxExponent ? static_cast<double>(gain) : NAN;
  simd::kernels().evaluate_taylor(form, order_, power_of_two(-unit_exponent_), rounded, x, n, out);
  return all_finite(out, n);
}

double Polynomial::evaluate_without_overflow(double x) const {
  const Wide value = wide_derivative(basis_, coef_, order_, finite_stand_in(x));
  return static_cast<double>(ldexp(value, in_own_unit_ ? -order_ * unit_exponent_ : 0));
}

std::shared_ptr<const Curve> Polynomial::differentiate(int order) const {
  return std::make_shared<Polynomial>(basis_, coef_, domain(),
                                      order_ + std::min(order, basis_.size() - order_));
}

double Polynomial::integrate(double a, double b) const {
  if (order_ > 0) {
    return static_cast<double>(wide_derivative(basis_, coef_, order_ - 1, b) -
                               wide_derivative(basis_, coef_, order_ - 1, a));
  }
  const WideVector series = wide_chebyshev(basis_, coef_, {a, b});
  Wide mean;
  for (int k = 0; k < series.size(); k += 2) mean += series[k] / (1.0 - k * k);
  return static_cast<double>(mean * (Wide(b) - a));
}

std::vector<double> Polynomial::chebyshev_coef(Interval range) const {
  return to_doubles(wide_chebyshev(basis_, coef_, range));
}

std::vector<double> Polynomial::turning_points(Interval within) const {
  if (basis_.size() - order_ <= 2) return {};
  Polynomial slope(basis_, coef_, domain(), order_ + 1);
  slope.in_own_unit_ = true;
  std::vector<double> roots = slope.solve(0.0, within);
  for (double& root : roots) root = std::clamp(root, within.lower, within.upper);
  return roots;
}

double Polynomial::rounding_error(double x) const {
  double largest = 0.0;
  for (const double value : coef_) largest = std::max(largest, std::abs(value));
  const auto size = taylor_coefficient<double>(
      basis_.size() - 1, order_, [](int) { return 1.0; },
      [&](int k) { return std::abs((x - basis_.nodes[k]) * basis_.scales[k]); },
      [&, unit = power_of_two(-unit_exponent_)](int k) { return basis_.scales[k] * unit; });
  const auto error =
      static_cast<double>(ldexp(factorial(order_) * size * largest * kCoefficientError,
                                in_own_unit_ ? 0 : order_ * unit_exponent_));
  return std::isfinite(error) ? error : 0.0;
}

}  // namespace fastcurve::core
