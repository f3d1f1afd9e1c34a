// From a start to the nearest minimum: Levenberg-Marquardt on the nonlinear parameters, with the
// linear ones solved exactly at each step (variable projection, in Kaufman's form).
#pragma once

#include "models/formula/jacobian.hpp"
#include "models/formula/problem.hpp"

namespace fastcurve::formula {

struct Candidate {
  Numbers values;
  double misfit = HUGE_VAL;  // the weighted length of the residuals
};

enum class Precision {
  rough,  // enough to compare minima
  full,
};

class Descent {
 public:
  explicit Descent(const Problem& problem)
      : problem_(problem), jacobian_(problem.compiled(), problem.order) {}

  /// Solves for the linear parameters alone. The misfit is infinite where the formula is not
  /// finite.
  void project(const Sample& sample, Candidate& candidate);

  /// Returns whether it converged. Either way the candidate is the best point that it met.
  bool minimise(const Sample& sample, Precision precision, Candidate& candidate);

  /// About how many nanoseconds all calls have taken, counted so that it is the same on any
  /// machine.
  double work() const { return work_; }

  /// Where `minimise` ended.
  Triangle& triangle() { return here_.t; }
  Jacobian& jacobian() { return jacobian_; }

 private:
  /// Parameters with their triangle, and what solving for the linear ones would gain.
  struct Point {
    Numbers values;
    Triangle t;
    Numbers linear_step;
    Gain linear{};
    double misfit = HUGE_VAL;
  };

  bool linearise(Point& point, int count);
  bool linearise_afresh(Point& point, int count);
  bool is_stale(const Point& point) const;
  Gain solve(const Point& point, int count, const double* damping, Numbers& step);
  void move(const Numbers& from, const Numbers& step, int count, Numbers& to) const;
  bool try_step(const Numbers& step);
  double rounding() const;
  double relative_size(const Numbers& step) const;
  double update_scales();

  const Problem& problem_;
  Jacobian jacobian_;
  BoundedSolver solver_;
  const Sample* sample_ = nullptr;
  double least_pivot_ = 0.0;
  double work_ = 0.0;
  Point here_;
  Point trial_;
  Numbers scales_;  // of each nonlinear column apart from the linear ones, at its recent largest
};

}  // namespace fastcurve::formula
