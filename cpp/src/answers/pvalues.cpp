#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

#include "fastcurve/core/answers.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

// From here on the series is better than the incomplete beta function, whose logarithms of gamma
// cancel.
constexpr double kLargeFreedom = 3000.0;
constexpr double kNanosecondsPerTail = 200.0;

/// The normal deviate with the same tail as t (Hill, 1970, Algorithm 395).
double normal_deviate(double t, double freedom) {
  const double a = freedom - 0.5;
  const double b = 48 * a * a;
  const double y = a * std::log1p(t * t / freedom);
  if (std::isinf(y)) return y;
  const double higher = (((-0.4 * y - 3.3) * y - 24) * y - 85.5) / (0.8 * y * y + 100 + b);
  return ((higher + y + 3) / b + 1) * std::sqrt(y);
}

}  // namespace

double two_sided_p(double t, double freedom) {
  if (std::isnan(t) || !(freedom > 0.0)) return NAN;
  if (freedom >= kLargeFreedom) {
    const double z = std::isinf(freedom) ? std::abs(t) : normal_deviate(t, freedom);
    return std::erfc(z / std::sqrt(2.0));
  }
  const double square = t * t;
  return square < 1.0
             ? 1.0 - Eigen::numext::betainc(0.5, 0.5 * freedom, square / (freedom + square))
             : Eigen::numext::betainc(0.5 * freedom, 0.5, freedom / (freedom + square));
}

void two_sided_p(const double* t, const double* freedom, std::size_t n, double* p) {
  for_each_run(n, kNanosecondsPerTail, [&](std::size_t begin, std::size_t end) {
    std::transform(t + begin, t + end, freedom + begin, p + begin,
                   [](double one, double its_freedom) { return two_sided_p(one, its_freedom); });
  });
}

std::vector<double> pvalues(const Fit& fit) {
  std::vector<double> values = fit.parameters();
  const std::vector<double>& errors = fit.uncertainty().standard_errors;
  for (std::size_t k = 0; k < values.size(); ++k) {
    values[k] = two_sided_p(values[k] / errors.at(k), fit.freedom());
  }
  return values;
}

}  // namespace fastcurve::core
