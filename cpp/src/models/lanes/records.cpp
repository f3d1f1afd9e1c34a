#include "models/lanes/records.hpp"

#include <algorithm>
#include <utility>

#include "curve/newton_basis.hpp"
#include "inference/statistics.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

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

const double* Stored::record(const Batch& batch, std::size_t series) const {
  const std::size_t size = record_size(degree + 1);
  const std::size_t records = batch.hard_size / size;
  if (!(*newton >= 0.0 && *newton < static_cast<double>(records))) {
    refuse("the batch is damaged: series ", series, " has no record");
  }
  return batch.hard + static_cast<std::size_t>(*newton) * size;
}

std::shared_ptr<const Polynomial> Stored::curve(const double* coef) const {
  return std::make_shared<Polynomial>(NewtonBasis{{nodes(), scales()}, {scales(), rest()}},
                                      std::vector<double>(coef, coef + degree + 1),
                                      Interval{head[0], head[1]});
}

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

}  // namespace fastcurve::core
