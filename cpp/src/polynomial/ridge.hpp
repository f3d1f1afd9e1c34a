// The penalty on power coefficients.
#pragma once

#include "polynomial/problem.hpp"

namespace fastcurve::core {

struct RidgeSolution {
  NewtonBasis basis;
  WideVector newton;  // (M + 1): the coefficients in `basis`
  WideVector powers;  // (M + 1)
  Wide rss;
  double edf;
  // (M + 1, free): their products with their transposes are the covariances for s = 1
  WideMatrix newton_factor;
  WideMatrix power_factor;
};

RidgeSolution solve_ridge(const Problem& problem, int degree, double ridge);

}  // namespace fastcurve::core
