// Polynomial fits under the conventions of numpy.polyfit.
#pragma once

#include <cstddef>

#include "fastcurve/core/data.hpp"

namespace fastcurve::core {

/// S series of n rows that share x and w.
struct PolyfitProblem {
  Column x;
  Column y;                   // the first series
  std::ptrdiff_t y_step = 0;  // bytes from one series to the next
  std::size_t series = 1;
  const Column* w = nullptr;  // multiplies the residuals before they are squared
  int degree = 0;
};

/// With K = degree + 1, writes coef: (S, K), highest power first; rss: (S); and, unless it is null,
/// unscaled_covariance: (K, K). Throws std::invalid_argument for bad input, and wherever NumPy
/// might find the problem ill-conditioned.
void polyfit(const PolyfitProblem& problem, double* coef, double* rss, double* unscaled_covariance);

}  // namespace fastcurve::core
