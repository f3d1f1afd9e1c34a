// Roots within brackets, many at a time so that the function can be evaluated in vectors.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace fastcurve::core {

/// f - target has opposite signs at a < b, or is zero at one of them.
struct Bracket {
  double a;
  double b;
  double f_a;
  double f_b;
  double target;
};

/// f(x, n, out) evaluates n points.
using VectorFunction = std::function<void(const double*, std::size_t, double*)>;

/// For each bracket, an x at which f crosses the target, to the last bit that f can tell.
std::vector<double> find_roots(const VectorFunction& f, const std::vector<Bracket>& brackets);

}  // namespace fastcurve::core
