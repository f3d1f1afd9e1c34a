#include "models/polynomial/polish.hpp"

#include <array>
#include <cmath>

#include "linalg/qr.hpp"

namespace fastcurve::core {
namespace {

// A coefficient that is this much smaller than its terms is down to about 13 digits.
constexpr double kMostCancellation = 4096.0;

/// Multiplies out the Newton form, beside the sizes of all that goes into each coefficient.
bool cancels(const Summary& summary) {
  const int degree = summary.basis.size() - 1;
  const auto rss = static_cast<double>(summary.rss);
  std::array<double, simd::kMaxTerms> coef;
  std::array<double, simd::kMaxTerms> size;
  double scale = 1.0;
  for (int k = 0; k <= degree; ++k) {
    if (k > 0) scale *= summary.basis.scales[k - 1];
    coef[k] = static_cast<double>(summary.solution[k]) * scale;
    size[k] = std::abs(coef[k]) + std::sqrt(rss / static_cast<double>(summary.A(k, k))) * scale;
  }
  for (int k = degree - 1; k >= 0; --k) {
    for (int j = k; j < degree; ++j) {
      coef[j] -= coef[j + 1] * summary.basis.nodes[k];
      size[j] += size[j + 1] * std::abs(summary.basis.nodes[k]);
    }
  }
  for (int k = 0; k <= degree; ++k) {
    if (size[k] > kMostCancellation * std::abs(coef[k]) && coef[k] != 0.0) return true;
  }
  return false;
}

}  // namespace

void polish(Summary& summary, const Points& points, int weight_exponent) {
  if (!cancels(summary)) return;
  const NewtonBasis& basis = summary.basis;
  WideVector T(basis.size());
  WideVector values(basis.size());
  values[0] = 1.0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    Wide residual = points.y[i] - summary.solution[0];
    for (int k = 1; k < basis.size(); ++k) {
      values[k] = ldexp(values[k - 1] * (Wide(points.x[i]) - basis.nodes[k - 1]),
                        exponent_of(basis.scales[k - 1]));
      residual.add_product(-values[k], summary.solution[k]);
    }
    residual = ldexp(residual * points.w[i], weight_exponent);
    for (int k = 0; k < basis.size(); ++k) T[k].add_product(values[k], residual);
  }
  summary.solution += solve_normal(summary.A, T, 0).x;
}

}  // namespace fastcurve::core
