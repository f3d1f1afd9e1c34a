// Many polynomials of low degree at the same x.
#pragma once

#include "models/lanes/polynomial_kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

// Products of four numbers that are zero or at least this large do not underflow.
constexpr double kLeastFactor = 1e-70;

/// Grows with |value|, except that zero comes last. Integer units are idle here, unlike the others.
FASTCURVE_INLINE std::uint64_t size_rank(double value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return (bits << 1U) - 1;
}

/// A Newton form whose scales have moved into the coefficients, which halves the multiplications.
/// Scales are powers of two, so its values have the same bits unless something leaves the range.
template <int Degree>
struct UnscaledForm {
  explicit FASTCURVE_INLINE UnscaledForm(const NewtonForm& form) {
    double scale = 1.0;
    coef[0] = form.coef[0];
    for (int k = 0; k < Degree; ++k) {
      nodes[k] = form.nodes[k];
      scale *= form.scales[k];
      coef[k + 1] = form.coef[k + 1] * scale;
    }
  }

  static FASTCURVE_INLINE bool may_underflow(const NewtonForm& form) {
    const std::uint64_t least = size_rank(kLeastFactor);
    for (int k = 0; k < Degree; ++k) {
      if (size_rank(form.coef[k + 1]) < least || size_rank(form.scales[k]) < least) return true;
    }
    return false;
  }

  template <class Number>
  FASTCURVE_INLINE Number operator()(Number x) const {
    Number value = coef[Degree] - Number{};
    for (int k = Degree - 1; k >= 0; --k) value = value * (x - nodes[k]) + coef[k];
    return value;
  }

  double nodes[Degree];
  double coef[Degree + 1];
};

template <int Degree>
bool evaluate_unscaled(const NewtonForm* forms, std::size_t count, const double* x, std::size_t n,
                       double* out) {
  Vec total{};  // finite only if every value is; a product saves an addition
  for (const NewtonForm* form = forms; form < forms + count; ++form, out += n) {
    if (form->coef == nullptr) {
      for (std::size_t i = 0; i < n; ++i) out[i] = NAN;
      continue;
    }
    if (UnscaledForm<Degree>::may_underflow(*form)) return false;
    const UnscaledForm<Degree> curve(*form);
    const auto write = [&](std::size_t i) {
      const Vec values = curve(load(x + i));
      store(out + i, values);
      return values;
    };
    std::size_t i = 0;
    for (; i + 2 * kLanes <= n; i += 2 * kLanes) total += write(i) * write(i + kLanes);
    if (i + kLanes <= n) total += write(i);
    for (i = n - n % kLanes; i < n; ++i) total += out[i] = curve(x[i]);
  }
  return sum_lanes(total * 0.0) == 0.0;
}

bool evaluate_batch(const NewtonForm* forms, std::size_t count, const double* x, std::size_t n,
                    double* out) {
  switch (forms->degree) {
    case 1:
      return evaluate_unscaled<1>(forms, count, x, n, out);
    case 2:
      return evaluate_unscaled<2>(forms, count, x, n, out);
    case 3:
      return evaluate_unscaled<3>(forms, count, x, n, out);
    default:
      return false;
  }
}

}  // namespace
}  // namespace fastcurve::simd
