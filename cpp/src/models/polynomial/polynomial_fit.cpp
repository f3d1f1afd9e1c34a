#include "fastcurve/core/polynomial_fit.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scaling.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Another form of the curve is given only if it keeps at least this much of it.
constexpr double kMostConversionError = 1e-7;

/// The nodes and the ends of the domain: the data's extremes, where a conversion errs most.
std::vector<double> probes(const Polynomial& curve) {
  const auto [lower, upper] = curve.domain();
  std::vector<double> x{lower, upper};
  for (const double node : curve.basis().nodes) x.push_back(std::clamp(node, lower, upper));
  return x;
}

/// The largest of error(x) on the probes, relative to the size of the curve there.
template <class Error>
double relative_error(const Polynomial& curve, const Error& error) {
  const std::vector<double> x = probes(curve);
  std::vector<double> values(x.size());
  curve.evaluate(x.data(), x.size(), values.data());
  double size = 0.0;
  double largest = 0.0;
  for (const double value : curve.newton_coef()) size = std::max(size, std::abs(value));
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double found = error(x[i], values[i]);
    largest = std::max(largest, std::isnan(found) ? HUGE_VAL : found);
  }
  return largest == 0.0 ? 0.0 : largest / size;
}

}  // namespace

PolynomialFit::PolynomialFit(Fit fit, std::vector<double> coef, double ridge)
    : Fit(std::move(fit)), coef_(std::move(coef)), ridge_(ridge) {
  const auto* given = dynamic_cast<const Polynomial*>(curve().get());
  if (given == nullptr || given->order() != 0 || given->newton_coef().size() != coef_.size()) {
    refuse("a polynomial fit needs a polynomial with ", coef_.size(), " coefficients");
  }
}

std::vector<std::string> PolynomialFit::parameter_names() const { return coef_names(coef_.size()); }

std::vector<std::string> coef_names(std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t k = 0; k < names.size(); ++k) names[k] = "coef_" + std::to_string(k);
  return names;
}

double PolynomialFit::coef_error() const {
  return relative_error(polynomial(), [&](double x, double expected) {
    double value = 0.0;
    double size = 0.0;
    for (int k = degree(); k >= 0; --k) {
      value = value * x + coef_[k];
      size = size * std::abs(x) + std::abs(coef_[k]);
    }
    return std::abs(value - expected) + kEpsilon * size;
  });
}

std::vector<double> PolynomialFit::chebyshev_coef(Interval range) const {
  std::vector<double> series = polynomial().chebyshev_coef(range);
  double size = 0.0;
  for (const double value : series) size += std::abs(value);
  // Whoever evaluates the series first maps x to [-1, 1], which rounds it by eps |x|.
  const auto slope = polynomial().derivative();
  const double error = relative_error(polynomial(), [&](double x, double) {
    return kEpsilon * (size + std::abs(x * (*slope)(x)));
  });
  if (!(error <= kMostConversionError)) {
    refuse("a Chebyshev series over the domain cannot hold this curve, because x is too unevenly ",
           "spread or too far from zero for its range; call the fit itself");
  }
  return series;
}

}  // namespace fastcurve::core
