// Many polynomials of low degree at the same x.
#pragma once

#include "simd/kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

/// A Newton form whose scales have moved into the coefficients, which halves the multiplications.
/// Scales are powers of two, so its values have the same bits unless something leaves the range.
template <int Terms>
struct UnscaledForm {
  static constexpr double kFarFromUnderflow = 1e-200;

  explicit FASTCURVE_INLINE UnscaledForm(const NewtonForm& form) {
    double scale = 1.0;
    coef[0] = form.coef[0];
    for (int k = 1; k < Terms; ++k) {
      nodes[k - 1] = form.nodes[k - 1];
      scale *= form.scales[k - 1];
      coef[k] = form.coef[k] * scale;
      if (fabs(coef[k]) < kFarFromUnderflow && form.coef[k] != 0.0) underflows = true;
      if (scale < kFarFromUnderflow) underflows = true;
    }
  }

  template <class Number>
  FASTCURVE_INLINE Number operator()(Number x) const {
    Number value = coef[Terms - 1] - Number{};
    for (int k = Terms - 2; k >= 0; --k) value = value * (x - nodes[k]) + coef[k];
    return value;
  }

  double nodes[Terms - 1];
  double coef[Terms];
  bool underflows = false;
};

template <int Terms>
bool evaluate_unscaled(const NewtonForm* forms, std::size_t count, const double* x, std::size_t n,
                       double* out) {
  Vec total{};  // finite only if every value is
  for (const NewtonForm* form = forms; form < forms + count; ++form, out += n) {
    const UnscaledForm<Terms> curve(*form);
    if (curve.underflows) return false;
    Vec sum{};
    std::size_t i = 0;
    for (; i + 2 * kLanes <= n; i += 2 * kLanes) {
      const Vec left = curve(load(x + i));
      const Vec right = curve(load(x + i + kLanes));
      store(out + i, left);
      store(out + i + kLanes, right);
      sum += left + right;
    }
    if (i + kLanes <= n) {
      const Vec values = curve(load(x + i));
      store(out + i, values);
      sum += values;
      i += kLanes;
    }
    for (; i < n; ++i) sum += out[i] = curve(x[i]);
    // NOLINTNEXTLINE(misc-redundant-expression): false for NaN
    if (curve.coef[0] == curve.coef[0]) total += sum;
  }
  return sum_lanes(total * 0.0) == 0.0;
}

bool evaluate_batch(const NewtonForm* forms, std::size_t count, const double* x, std::size_t n,
                    double* out) {
  switch (forms->degree) {
    case 1:
      return evaluate_unscaled<2>(forms, count, x, n, out);
    case 2:
      return evaluate_unscaled<3>(forms, count, x, n, out);
    case 3:
      return evaluate_unscaled<4>(forms, count, x, n, out);
    default:
      return false;
  }
}

}  // namespace
}  // namespace fastcurve::simd
