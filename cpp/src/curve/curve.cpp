#include "fastcurve/core/curve.hpp"

#include <cmath>

#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

// The cheapest curve, a line, is bound by memory at about this rate.
constexpr double kNanosecondsPerValue = 0.5;

}  // namespace

Curve::Curve(Interval domain) : domain_(domain) {
  if (!(std::isfinite(domain.lower) && std::isfinite(domain.upper) &&
        domain.lower <= domain.upper)) {
    refuse("a domain must be finite and ascending, got (", domain.lower, ", ", domain.upper, ")");
  }
}

std::shared_ptr<const Curve> Curve::derivative(int order) const {
  if (order < 0) refuse("order must not be negative, got ", order);
  return differentiate(order);
}

double Curve::integral(double a, double b) const {
  if (!std::isfinite(a) || !std::isfinite(b)) {
    refuse("the limits of an integral must be finite, got ", a, " and ", b);
  }
  return a == b ? 0.0 : a < b ? integrate(a, b) : -integrate(b, a);
}

void Curve::evaluate(const double* x, std::size_t n, double* out) const {
  for_each_run(n, kNanosecondsPerValue, [&](std::size_t begin, std::size_t end) {
    evaluate_tile(x + begin, end - begin, out + begin);
  });
}

void Curve::evaluate_tile(const double* x, std::size_t n, double* out) const {
  if (evaluate_quickly(x, n, out)) return;
  for (std::size_t i = 0; i < n; ++i) {
    if (!std::isfinite(out[i]) && !std::isnan(x[i])) out[i] = evaluate_without_overflow(x[i]);
  }
}

double Curve::operator()(double x) const {
  double value = 0.0;
  evaluate_tile(&x, 1, &value);
  return value;
}

}  // namespace fastcurve::core
