// Where the fits of a Batch are stored. One by the general solver is a run of doubles in
// Batch::hard, and the series' row of Batch::curves begins with the number of that record.
#pragma once

#include <vector>

#include "fastcurve/core/batch.hpp"
#include "simd/batch_kernels.hpp"

namespace fastcurve::core {

/// A record: the domain (2), nodes (K - 1), scales (K - 1), Newton coefficients (K), edf,
/// residual_std, r_squared, covariance (K, K), and the components' Newton coefficients (K, K).
inline std::size_t record_size(std::size_t terms) { return terms * (2 * terms + 3) + 3; }

void append_record(const PolynomialFit& fit, std::vector<double>& records);

/// A series that has a fit. Designs and records both begin with the domain and the basis.
struct Stored {
  Stored(const Batch& batch, std::size_t series) : degree(batch.degree) {
    const std::size_t terms = degree + 1;
    newton = batch.curves + series * (terms + 1);
    if (batch.route[series] == simd::kHard) {
      head = record(batch, series);
      newton = rest();
    } else {
      const std::size_t row = batch.route[series] == simd::kSharedDesign ? batch.size : series;
      head = batch.designs + row * Batch::design_size(degree);
    }
  }

  const double* nodes() const { return head + 2; }
  const double* scales() const { return nodes() + degree; }
  const double* rest() const { return scales() + degree; }

  /// With these Newton coefficients.
  std::shared_ptr<const Polynomial> curve(const double* coef) const;

  int degree;
  const double* head;
  const double* newton;

 private:
  const double* record(const Batch& batch, std::size_t series) const;
};

}  // namespace fastcurve::core
