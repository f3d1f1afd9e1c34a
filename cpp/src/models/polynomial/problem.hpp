// The least-squares problem that is left of a summary once `through` and the degree are settled.
#pragma once

#include <functional>

#include "models/polynomial/summary.hpp"

namespace fastcurve::core {

/// The curve's coefficients in the Newton basis on `nodes` are `fixed`, then free ones b, with a
/// residual sum of squares of rss + (b - solution)^T A (b - solution).
struct Problem {
  std::vector<double> nodes;  // (F + K): the x of `through`, then those that suit the data
  NewtonBasis basis;
  WideVector fixed;     // (F)
  WideMatrix A;         // (K, K)
  WideVector solution;  // (K)
  Wide rss;
};

/// (M + 1, free). Each times its own transpose is the covariance of those coefficients, for s = 1.
struct CovarianceFactors {
  WideMatrix newton;
  WideMatrix powers;
};

struct Solution {
  NewtonBasis basis;
  WideVector newton;  // (M + 1): the coefficients in `basis`
  WideVector powers;  // (M + 1)
  Wide rss;
  double edf;
  std::function<CovarianceFactors(const NewtonBasis& basis)> factors;  // called only if needed
};

/// The points with distinct x. Throws if two conflict or one is not finite.
std::vector<Point> distinct(std::vector<Point> through);

/// With the points of `through` as the first nodes, every later basis function vanishes there.
Problem constrain(const Summary& summary, const std::vector<Point>& through, int degree);

}  // namespace fastcurve::core
