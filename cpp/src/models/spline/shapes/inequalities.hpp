// Banded least squares under banded inequalities.
#pragma once

#include <functional>
#include <vector>

#include "linalg/band.hpp"

namespace fastcurve::core {

/// sum_k a[k] c[first + k] >= least, with a of order 1.
struct Inequality {
  std::size_t first;
  std::array<double, 3> a;
  double least;

  double at(const std::vector<double>& c) const {
    double sum = 0.0;
    for (std::size_t k = 0; k < a.size(); ++k) sum += a[k] != 0.0 ? a[k] * c[first + k] : 0.0;
    return sum;
  }
};

/// Gives the minimiser of a band, as Band::solve does, perhaps within some subspace.
using BandSolver = std::function<std::vector<double>(const Band&)>;

/// Moves `c`, of order 1, from the minimiser of `system` to the minimiser under the inequalities,
/// which must be in order of `first` and leave some room. `weight` is that of all the data.
void impose(const std::vector<Inequality>& rules, const Band& system, double weight,
            const BandSolver& solve, std::vector<double>& c);

}  // namespace fastcurve::core
