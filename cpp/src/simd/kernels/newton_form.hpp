// Evaluating a polynomial in Newton form.
#pragma once

#include "simd/kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

/// Vectors in flight at once: enough to hide the latency of a multiply-add.
constexpr int kUnroll = 4;
constexpr std::size_t kGroup = kUnroll * kLanes;

/// (x - node) scale as one multiply-add. Both products are exact, so it rounds once either way.
FASTCURVE_INLINE Vec newton_factor(Vec x, double node, double scale) {
  return x * scale - node * scale;
}

/// Calls group(x, out) on kGroup values at a time. The last few are padded and go through the same
/// instructions, so a value does not depend on its position.
template <class Function>
FASTCURVE_INLINE void map_groups(const double* x, std::size_t n, double* out,
                                 const Function& group) {
  double last_x[kGroup];
  double last_out[kGroup];
  const std::size_t rest = n % kGroup;
  const std::size_t whole = n - rest;
  if (rest > 0) copy_padded(x + whole, rest, last_x, kGroup, x[whole]);
  for (std::size_t i = 0; i < n; i += kGroup) {
    group(i < whole ? x + i : last_x, i < whole ? out + i : last_out);
  }
  if (rest > 0) memcpy(out + whole, last_out, rest * sizeof(double));
}

bool evaluate_newton(const NewtonForm& form, const double* x, std::size_t n, double* out) {
  const int degree = form.degree;
  Vec poison[kUnroll] = {};  // zero until a result is not finite
  map_groups(x, n, out, [&](const double* from, double* to) {
    Vec at[kUnroll];
    Vec value[kUnroll];
    for (int u = 0; u < kUnroll; ++u) {
      at[u] = load(from + u * kLanes);
      prefetch_ahead(from + u * kLanes);
      value[u] = splat(form.coef[degree]);
      if (degree == 0) value[u] += at[u] * 0.0;  // NaN for NaN
    }
    for (int k = degree - 1; k >= 0; --k) {
      for (int u = 0; u < kUnroll; ++u) {
        value[u] = value[u] * newton_factor(at[u], form.nodes[k], form.scales[k]) + form.coef[k];
      }
    }
    for (int u = 0; u < kUnroll; ++u) {
      poison[u] += value[u] * 0.0;
      store(to + u * kLanes, value[u]);
    }
  });
  for (int u = 1; u < kUnroll; ++u) poison[0] += poison[u];
  return sum_lanes(poison[0]) == 0.0;
}

// Horner's rule on a power series.
void evaluate_taylor(const NewtonForm& form, int order, double step, double gain, const double* x,
                     std::size_t n, double* out) {
  map_groups(x, n, out, [&](const double* from, double* to) {
    Vec at[kUnroll];
    Vec series[kMaxTerms + 1][kUnroll];
    for (int u = 0; u < kUnroll; ++u) {
      at[u] = load(from + u * kLanes);
      series[0][u] = splat(form.coef[form.degree]);
      series[order][u] = at[u] * 0.0;  // NaN for NaN
    }
    for (int k = form.degree - 1; k >= 0; --k) {
      const double slope = form.scales[k] * step;
      const double coef = form.coef[k];
      const int reached = form.degree - k;  // the degree of the series after this step
      Vec factor[kUnroll];
      for (int u = 0; u < kUnroll; ++u)
        factor[u] = newton_factor(at[u], form.nodes[k], form.scales[k]);
      if (reached < order) {
        for (Vec& term : series[reached]) term = Vec{};
      }
      // Terms below order - k cannot reach `order` in the steps that are left.
      for (int j = reached < order ? reached : order; j > 0 && j >= order - k; --j) {
        for (int u = 0; u < kUnroll; ++u)
          series[j][u] = series[j][u] * factor[u] + series[j - 1][u] * slope;
      }
      for (int u = 0; u < kUnroll; ++u) series[0][u] = series[0][u] * factor[u] + coef;
    }
    for (int u = 0; u < kUnroll; ++u) store(to + u * kLanes, series[order][u] * gain);
  });
}

}  // namespace
}  // namespace fastcurve::simd
