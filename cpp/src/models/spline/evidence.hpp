// Whether the data shows more detail than a spline has. Weights often say how much a row matters
// and not how noisy it is, so each test holds under either reading.
#pragma once

#include "models/spline/problem.hpp"

namespace fastcurve::core {

/// Whether free polynomials in the cells fit clearly better than any spline on their edges: an F
/// test, which sees detail so fine that the spline takes it all for noise.
bool misses_detail(const CellData& data, const SplineProblem& problem);

/// n log of the generalised cross-validation score, less a constant: a difference of 2 is worth one
/// degree of freedom.
class CrossValidation {
 public:
  /// Keeps a reference to the data.
  CrossValidation(const CellData& data, const SplineProblem& problem);

  double operator()(double rss, double edf) const;
  double operator()(const SplineSolution& solution) const {
    return (*this)(solution.rss, solution.edf);
  }

 private:
  const CellData& data_;
  double cost_;  // of a degree of freedom, against that under the right weights
};

}  // namespace fastcurve::core
