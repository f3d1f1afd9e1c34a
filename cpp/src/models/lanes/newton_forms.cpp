// Many polynomials at the same x.
#include "fastcurve/core/newton_forms.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "drivers/batch/contents.hpp"
#include "models/lanes/polynomials.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

constexpr std::size_t kFormsPerCall = 64;
constexpr double kNanosecondsPerForm = 20.0;

void evaluate_form(const simd::NewtonForm& form, const double* x, std::size_t n, double* out) {
  const auto [degree, nodes, scales, coef] = form;
  if (coef == nullptr) {
    std::fill_n(out, n, NAN);
  } else if (!simd::kernels().evaluate_newton(form, x, n, out)) {
    Polynomial({{nodes, nodes + degree}, {scales, scales + degree}}, {coef, coef + degree + 1}, {})
        .evaluate_tile(x, n, out);
  }
}

/// out: (count, n), for the curves from form_of(first) on.
template <class FormOf>
void evaluate_each(const FormOf& form_of, std::size_t first, std::size_t count, const double* x,
                   std::size_t n, double* out) {
  using namespace simd;
  const PolynomialKernels& kernels = FASTCURVE_WIDEST(polynomial_kernels);
  std::array<NewtonForm, kFormsPerCall> forms;
  for (std::size_t done = 0; done < count; done += kFormsPerCall) {
    const std::size_t curves = std::min(kFormsPerCall, count - done);
    for (std::size_t c = 0; c < curves; ++c) forms[c] = form_of(first + done + c);
    if (kernels.evaluate(forms.data(), curves, x, n, out + done * n)) continue;
    for (std::size_t c = 0; c < curves; ++c) evaluate_form(forms[c], x, n, out + (done + c) * n);
  }
}

/// Its coef is null if the series has no fit.
simd::NewtonForm form_in(const BatchContents& batch, std::size_t series, int degree) {
  const auto* member = batch.member(series);
  if (member == nullptr) {
    const auto* lanes = dynamic_cast<const PolynomialLanes*>(batch.accelerator.get());
    return lanes != nullptr ? lanes->form(series) : simd::NewtonForm{-1, nullptr, nullptr, nullptr};
  }
  if (!member->fit) return {degree, nullptr, nullptr, nullptr};
  const auto* curve = dynamic_cast<const Polynomial*>(member->fit->curve().get());
  if (curve == nullptr) return {-1, nullptr, nullptr, nullptr};
  return {curve->basis().size() - 1, curve->basis().nodes.data(), curve->basis().scales.data(),
          curve->newton_coef().data()};
}

}  // namespace

void PolynomialLanes::evaluate(std::size_t first, std::size_t count, const double* x, std::size_t n,
                               double* out) const {
  evaluate_each([this](std::size_t series) { return form(series); }, first, count, x, n, out);
}

void write_forms(const Batch& batch, int degree, double* forms) {
  const std::size_t terms = degree + 1;
  for_each_series(batch.size(), kNanosecondsPerForm, [&](std::size_t begin, std::size_t end) {
    for (std::size_t series = begin; series < end; ++series) {
      const simd::NewtonForm form = form_in(batch.contents(), series, degree);
      if (form.degree != degree) refuse("series ", series, " is no polynomial of degree ", degree);
      double* to = forms + series * 3 * terms;
      if (form.coef == nullptr) {
        std::fill_n(to, 3 * terms, NAN);
        continue;
      }
      std::copy_n(form.coef, terms, to);
      *std::copy_n(form.nodes, degree, to + terms) = 0.0;
      *std::copy_n(form.scales, degree, to + 2 * terms) = 0.0;
    }
  });
}

void evaluate_forms(const double* forms, std::size_t count, int degree, const double* x,
                    std::size_t n, double* out) {
  const std::size_t terms = degree + 1;
  const auto form_of = [=](std::size_t curve) {
    const double* coef = forms + curve * 3 * terms;
    return simd::NewtonForm{degree, coef + terms, coef + 2 * terms,
                            std::isnan(*coef) ? nullptr : coef};
  };
  for_each_value_run(count, n, [&](auto first, auto curves, auto start, auto length) {
    evaluate_each(form_of, first, curves, x + start, length, out + first * n + start);
  });
}

}  // namespace fastcurve::core
