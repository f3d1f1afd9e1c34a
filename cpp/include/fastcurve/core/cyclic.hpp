// Curves that repeat, alone or on top of a trend.
#pragma once

#include <memory>
#include <vector>

#include "fastcurve/core/piecewise.hpp"

namespace fastcurve::core {

/// Where x lies within its cycle: (x - start) modulo the period, in [0, period]. It is rounded as
/// the period is, however many cycles away x lies.
class Phase {
 public:
  Phase(double start, double period);

  double start() const { return start_; }
  double period() const { return period_; }

  /// NaN for NaN and infinity. The arrays must not overlap.
  void operator()(const double* x, std::size_t n, double* out) const;
  double operator()(double x) const;

 private:
  double start_;
  double period_;
  double high_;   // the period's first 26 bits, whose products with a count of cycles are exact
  double shift_;  // the start modulo the period, within half a period of zero
};

/// cycle(phase(x)) + trend(x).
class CyclicCurve final : public Curve {
 public:
  using Part = std::shared_ptr<const PiecewisePolynomial>;

  /// The trend may be null.
  CyclicCurve(const Phase& phase, Part cycle, Part trend, Interval domain);

  const Phase& phase() const { return phase_; }
  const Part& cycle() const { return cycle_; }
  const Part& trend() const { return trend_; }

  /// Throws for a range of so many cycles that their turning points would fill the memory.
  std::vector<double> turning_points(Interval within) const override;
  double rounding_error(double x) const override;

 private:
  bool evaluate_quickly(const double* x, std::size_t n, double* out) const override;
  double evaluate_without_overflow(double x) const override;
  std::shared_ptr<const Curve> differentiate(int order) const override;
  double integrate(double a, double b) const override;

  Phase phase_;
  Part cycle_;
  Part trend_;
};

}  // namespace fastcurve::core
