#include "inference/student.hpp"

#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

#include "linalg/bracket.hpp"

namespace fastcurve::core {
namespace {

// From here on the series in 1 / freedom is good to 1e-12, and better than the incomplete beta
// function, whose logarithms of gamma cancel.
constexpr double kSeriesFreedom = 3000.0;
// t^2 must not overflow.
constexpr double kLargestLogT = 350.0;

/// The Cornish-Fisher expansion about the normal quantile z.
double series(double z, double freedom) {
  const double q = z * z;
  const double g1 = (q + 1) / 4;
  const double g2 = ((5 * q + 16) * q + 3) / 96;
  const double g3 = (((3 * q + 19) * q + 17) * q - 15) / 384;
  const double g4 = ((((79 * q + 776) * q + 1482) * q - 1920) * q - 945) / 92160;
  return z * (1 + (g1 + (g2 + (g3 + g4 / freedom) / freedom) / freedom) / freedom);
}

}  // namespace

double two_sided_t(double level, double freedom) {
  const double z = -Eigen::numext::ndtri(0.5 * (1.0 - level));
  if (freedom >= kSeriesFreedom || z == 0.0) return series(z, freedom);

  // Against log t, the log of the smaller of the two probabilities is nearly straight.
  const bool tails = level > 0.5;
  const auto rising = [=](double log_t) {
    const double square = std::exp(2.0 * log_t);
    return tails
               ? -std::log(Eigen::numext::betainc(0.5 * freedom, 0.5, freedom / (freedom + square)))
               : std::log(Eigen::numext::betainc(0.5, 0.5 * freedom, square / (freedom + square)));
  };
  const double target = tails ? -std::log1p(-level) : std::log(level);
  Bracket bracket{0.0, std::log(z), 0.0, rising(std::log(z)), target};  // t > z
  for (double step = 2.0 * std::log(series(z, std::max(freedom, 2.0)) / z); bracket.f_b < target;
       step *= 4.0) {
    if (bracket.b >= kLargestLogT) return HUGE_VAL;
    const double next = std::min(bracket.b + step, kLargestLogT);
    bracket = {bracket.b, next, bracket.f_b, rising(next), target};
  }
  if (bracket.b == std::log(z)) return z;
  const auto f = [&](const double* log_t, std::size_t, double* out) { *out = rising(*log_t); };
  return std::exp(find_roots(f, {bracket})[0]);
}

}  // namespace fastcurve::core
