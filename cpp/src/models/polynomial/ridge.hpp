// The penalty on power coefficients.
#pragma once

#include "models/polynomial/problem.hpp"

namespace fastcurve::core {

Solution solve_ridge(const Problem& problem, int degree, double ridge);

}  // namespace fastcurve::core
