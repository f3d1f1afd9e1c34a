// Trial values for the nonlinear parameters, by the formula's rules, from a fixed random sequence.
#pragma once

#include <cstdint>
#include <vector>

#include "models/formula/problem.hpp"

namespace fastcurve::formula {

/// Where a curve leaves something to explain.
struct Hints {
  std::vector<double> cumulative;  // of the squared residuals of the cells
  std::vector<double> cycles;      // over the range of x, the strongest first
};

class Draws {
 public:
  /// `x` ascends. Both arguments must outlive this.
  Draws(const Problem& problem, const Rules& rules, const std::vector<double>& x, double y_size);

  /// Replaces the parameters in `chosen`.
  void draw(ParameterSet chosen, const Hints& hints, Numbers& values);

  /// Makes the rule's term cancel its others at x.
  void cancel_at(const Rule& rule, double x, Numbers& values);

  double uniform();

 private:
  struct Reading {
    double term;
    double others;
  };
  /// Two ranks, and the share of the wanted distance that lies between them.
  struct Stretch {
    double from;
    double to;
    double share;
  };

  double log_uniform(double lower, double upper);
  double sign(double chance_of_minus) { return uniform() < chance_of_minus ? -1.0 : 1.0; }
  double x_at(double rank) const;
  double some_rank();
  Stretch some_stretch(const Rule& rule);
  double some_cycles();
  Reading read(const Rule& rule, double x, const Numbers& values);
  /// By which the rule's term must be multiplied.
  double factor(const Rule& rule, const Numbers& values);
  double balancing_factor(const Rule& rule, const Numbers& values);
  void shape_divisor(const Rule* members, int count, Numbers& values);
  void scale(const Rule& rule, double by, ParameterSet chosen, Numbers& values) const;
  void confine(int j, Numbers& values);

  const Problem& problem_;
  const Rules& rules_;
  const std::vector<double>& x_;
  double last_rank_;
  double y_size_;
  const Hints* hints_ = nullptr;
  std::uint64_t state_ = 0;
  std::vector<double> nodes_;
  Numbers ranks_;  // at which each shift was put in this draw, or NaN
};

}  // namespace fastcurve::formula
