// The curves of a batch, all at the same x.
#include <algorithm>
#include <array>
#include <cmath>

#include "models/lanes/records.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

constexpr std::size_t kFormsPerCall = 256;
constexpr double kNanosecondsPerValue = 0.3;
constexpr double kNanosecondsPerCurve = 5.0;
// Few, because two threads that reach the same fresh page of the result both wait for its clearing.
constexpr std::size_t kRunsPerThread = 4;

void evaluate_form(const simd::NewtonForm& form, const double* x, std::size_t n, double* out) {
  const auto [degree, nodes, scales, coef] = form;
  if (coef == nullptr) {
    std::fill_n(out, n, NAN);
  } else if (!simd::kernels().evaluate_newton(form, x, n, out)) {
    Polynomial({{nodes, nodes + degree}, {scales, scales + degree}}, {coef, coef + degree + 1}, {})
        .evaluate_tile(x, n, out);
  }
}

/// out: (count, n), for the curves form_of(0) to form_of(count - 1).
template <class FormOf>
void evaluate_all(const FormOf& form_of, std::size_t count, const double* x, std::size_t n,
                  double* out) {
  const std::size_t size = count * n;
  const int threads = threads_for(kNanosecondsPerValue * static_cast<double>(size) +
                                  kNanosecondsPerCurve * static_cast<double>(count));
  const std::size_t runs = threads > 1 ? kRunsPerThread * threads : 1;
  parallel_for(runs, threads, [&](std::size_t run) {
    std::array<simd::NewtonForm, kFormsPerCall> forms;
    for (std::size_t at = size * run / runs, end = size * (run + 1) / runs; at < end;) {
      poll_interrupt();
      const std::size_t first = at / n;
      const double* from = x + at % n;
      const std::size_t length = std::min({end - at, n - at % n, Chunks::kGrain});
      const std::size_t curves = length == n ? std::min((end - at) / n, kFormsPerCall) : 1;
      for (std::size_t c = 0; c < curves; ++c) forms[c] = form_of(first + c);
      if (!simd::kernels().batch->evaluate(forms.data(), curves, from, length, out + at)) {
        for (std::size_t c = 0; c < curves; ++c) {
          evaluate_form(forms[c], from, length, out + at + c * n);
        }
      }
      at += curves * length;
    }
  });
}

/// Its coef is null if the series has no fit.
simd::NewtonForm form_in(const Batch& batch, std::size_t series) {
  if (batch.route[series] == simd::kNoFit) return {batch.degree, nullptr, nullptr, nullptr};
  const Stored stored(batch, series);
  return {batch.degree, stored.nodes(), stored.scales(), stored.newton};
}

}  // namespace

void Batch::evaluate(const double* x, std::size_t count, double* out) const {
  evaluate_all([batch = *this](std::size_t series) { return form_in(batch, series); }, size, x,
               count, out);
}

void Batch::newton_forms(double* forms) const {
  const std::size_t terms = degree + 1;
  for_each_run(size, 5.0 * static_cast<double>(terms), [&](std::size_t begin, std::size_t end) {
    for (std::size_t series = begin; series < end; ++series) {
      const simd::NewtonForm form = form_in(*this, series);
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
  evaluate_all(form_of, count, x, n, out);
}

}  // namespace fastcurve::core
