// From the plain arrays of a Batch back to curves and fits.
#include "batch/records.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "fastcurve/core/batch.hpp"
#include "fit/statistics.hpp"
#include "polynomial/basis.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"
#include "simd/batch_kernels.hpp"

namespace fastcurve::core {
namespace {

// A record: the domain (2), nodes (K - 1), scales (K - 1), Newton coefficients (K), edf,
// residual_std, r_squared, covariance (K, K), and the components' Newton coefficients (K, K).
std::size_t record_size(std::size_t terms) { return terms * (2 * terms + 3) + 3; }

/// Where a fitted series is stored. Designs and records both begin with the domain and the basis.
struct Stored {
  Stored(const Batch& batch, std::size_t series) : degree(batch.degree) {
    const std::size_t terms = degree + 1;
    newton = batch.curves + series * (terms + 1);
    if (batch.route[series] == simd::kHard) {
      const std::size_t records = batch.hard_size / record_size(terms);
      if (!(*newton >= 0.0 && *newton < static_cast<double>(records))) {
        refuse("the batch is damaged: series ", series, " has no record");
      }
      head = batch.hard + static_cast<std::size_t>(*newton) * record_size(terms);
      newton = rest();
    } else {
      const std::size_t row = batch.route[series] == simd::kSharedDesign ? batch.size : series;
      head = batch.designs + row * Batch::design_size(degree);
    }
  }

  const double* nodes() const { return head + 2; }
  const double* scales() const { return nodes() + degree; }
  const double* rest() const { return scales() + degree; }

  std::shared_ptr<const Polynomial> curve(const double* coef) const {
    return std::make_shared<Polynomial>(NewtonBasis{{nodes(), scales()}, {scales(), rest()}},
                                        std::vector<double>(coef, coef + degree + 1),
                                        Interval{head[0], head[1]});
  }

  int degree;
  const double* head;
  const double* newton;
};

/// Adds the components, from the kernel's F. Returns the covariance for unit noise.
std::vector<Wide> add_components(const Stored& stored, Uncertainty& uncertainty) {
  const int terms = stored.degree + 1;
  std::vector<Wide> covariance(terms * terms);
  const double* F = stored.rest();
  for (int k = 0; k < terms; F += ++k) {
    std::vector<double> column(F, F + k + 1);
    column.resize(terms);
    const auto component = stored.curve(column.data());
    WideVector wide(terms);
    std::copy(column.begin(), column.end(), wide.begin());
    const WideVector powers = power_coefficients(component->basis(), wide);
    for (int i = 0; i < terms * terms; ++i) covariance[i] += powers[i / terms] * powers[i % terms];
    uncertainty.components.push_back(component);
  }
  return covariance;
}

}  // namespace

void append_record(const PolynomialFit& fit, std::vector<double>& records) {
  const auto append = [&](const std::vector<double>& values) {
    records.insert(records.end(), values.begin(), values.end());
  };
  const Polynomial& curve = fit.polynomial();
  const Statistics& statistics = fit.statistics();
  records.insert(records.end(), {curve.domain().lower, curve.domain().upper});
  append(curve.basis().nodes);
  append(curve.basis().scales);
  append(curve.newton_coef());
  records.insert(records.end(), {statistics.edf, statistics.residual_std, statistics.r_squared});
  append(fit.uncertainty().covariance);
  for (const auto& component : fit.uncertainty().components) {
    append(static_cast<const Polynomial&>(*component).newton_coef());
  }
}

std::size_t Batch::design_size(int degree) {
  const std::size_t terms = degree + 1;
  return terms > simd::kMostLaneTerms ? 0 : terms * (terms + 5) / 2;
}

bool Batch::uses_design(std::size_t row) const {
  return row < size ? route[row] == simd::kOwnDesign
                    : std::find(route, route + size, simd::kSharedDesign) != route + size;
}

PolynomialFit Batch::fit(std::size_t series) const {
  if (series >= size || route[series] == simd::kNoFit) refuse("series ", series, " has no fit");
  const std::size_t terms = degree + 1;
  const Stored stored(*this, series);
  const double* errors = standard_errors + series * terms;
  Uncertainty uncertainty{{}, {errors, errors + terms}, {}};
  Statistics statistics;
  if (route[series] == simd::kHard) {
    const double* numbers = stored.newton + terms;
    statistics = {n[series], rss[series], numbers[0], numbers[1], numbers[2], weighting};
    const double* components = numbers + 3 + terms * terms;
    uncertainty.covariance.assign(numbers + 3, components);
    for (std::size_t k = 0; k < terms; ++k) {
      uncertainty.components.push_back(stored.curve(components + k * terms));
    }
  } else {
    const std::vector<Wide> covariance = add_components(stored, uncertainty);
    Wide edf = static_cast<double>(terms);
    for (std::size_t j = 0; j < terms; ++j) edf -= covariance[j * terms + j] * ridge;
    statistics = make_statistics(n[series], rss[series], stored.newton[terms],
                                 static_cast<double>(edf), weighting);
    for (const Wide& entry : covariance) {
      uncertainty.covariance.push_back(static_cast<double>(entry) * statistics.noise() *
                                       statistics.noise());
    }
  }
  const double* powers = coef + series * terms;
  return {Fit(stored.curve(stored.newton), statistics,
              [known = std::move(uncertainty)] { return known; }),
          {powers, powers + terms},
          ridge};
}

void Batch::newton_forms(double* forms) const {
  const std::size_t terms = degree + 1;
  for_each_run(size, 5.0 * static_cast<double>(terms), [&](std::size_t begin, std::size_t end) {
    for (std::size_t series = begin; series < end; ++series) {
      double* form = forms + series * 3 * terms;
      if (route[series] == simd::kNoFit) {
        std::fill_n(form, 3 * terms, NAN);
        continue;
      }
      const Stored stored(*this, series);
      std::copy_n(stored.newton, terms, form);
      *std::copy_n(stored.nodes(), degree, form + terms) = 0.0;
      *std::copy_n(stored.scales(), degree, form + 2 * terms) = 0.0;
    }
  });
}

void evaluate_forms(const double* forms, std::size_t count, int degree, const double* x,
                    std::size_t n, double* out) {
  const std::size_t terms = degree + 1;
  for_each_run(count * n, 1.0, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end;) {
      const double* coef = forms + at / n * 3 * terms;
      const double* nodes = coef + terms;
      const double* scales = nodes + terms;
      const double* from = x + at % n;
      const std::size_t length = std::min(end - at, n - at % n);
      if (std::isnan(*coef)) {
        std::fill_n(out + at, length, NAN);
      } else if (!simd::kernels().evaluate_newton({degree, nodes, scales, coef}, from, length,
                                                  out + at)) {
        Polynomial({{nodes, nodes + degree}, {scales, scales + degree}}, {coef, nodes}, {})
            .evaluate_tile(from, length, out + at);
      }
      at += length;
    }
  });
}

}  // namespace fastcurve::core
