// A linear least-squares problem reduced to its triangular factor, and the small solves on it.
#pragma once

#include <array>
#include <vector>

#include "fastcurve/core/formula.hpp"

namespace fastcurve::formula {

/// One number for each parameter, and one for the residual.
using Numbers = std::array<double, core::Formula::kMostParameters + 1>;

/// A column of unit length that is this near to the span of those before it adds nothing.
inline constexpr double kDependent = 1e-13;

/// [J, residual] = Q R diag(norm), where R is upper triangular and its columns have length 1 or 0.
struct Triangle {
  int columns = 0;  // with the residual, which is the last
  std::vector<double> r;
  std::vector<double> norm;

  void reset(int count) {
    columns = count;
    r.assign(count * count, 0.0);
    norm.resize(count);
  }
  double& operator()(int i, int j) { return r[i + j * columns]; }
  double operator()(int i, int j) const { return r[i + j * columns]; }
  double residual() const { return norm[columns - 1]; }

  /// Turns the products of the columns, held in r, into this form. Fails if they are out of range,
  /// or a squared pivot but the residual's is below `least`: digits would be lost.
  bool factor_products(double least);
};

/// Of the squared residual, as shares of it.
struct Gain {
  double removed;
  double left;
};

/// Minimises |R u - z|^2 + |damping u|^2 within bounds, where z is R's last column.
class BoundedSolver {
 public:
  /// Only the first `count` of u may move. `damping` may be null; so may both bounds, which else
  /// hold 0 between them. Dependent columns do not move.
  Gain solve(const Triangle& t, int count, const double* damping, const double* lower,
             const double* upper, double* u);

  /// Solves for the u that are not `held`, keeping the others; adds the dependent ones to `held`.
  /// `target` is a column of R. Returns false if there were any.
  bool solve_free(const Triangle& t, int count, int target, const double* damping, bool* held,
                  double* u);

 private:
  void solve_within(const Triangle& t, int count, const double* damping, const double* lower,
                    const double* upper, double* u);

  std::vector<double> work_;
};

}  // namespace fastcurve::formula
