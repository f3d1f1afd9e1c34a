// A function of one variable that knows nothing of fitting.
#pragma once

#include <cstddef>

namespace fastcurve::core {

struct Interval {
  double lower = 0.0;
  double upper = 0.0;
};

/// Immutable, so safe to share among threads.
class Curve {
 public:
  virtual ~Curve() = default;

  /// out[i] = f(x[i]), NaN for NaN. The arrays must not overlap.
  void evaluate(const double* x, std::size_t n, double* out) const;
  double operator()(double x) const;

  /// `evaluate` on the calling thread alone.
  void evaluate_tile(const double* x, std::size_t n, double* out) const;

  /// The range of x that the curve was made for. It can be evaluated anywhere.
  Interval domain() const { return domain_; }

 protected:
  explicit Curve(Interval domain) : domain_(domain) {}

 private:
  /// In doubles. Returns whether all results are finite; the others are done again, slowly.
  virtual bool evaluate_quickly(const double* x, std::size_t n, double* out) const = 0;
  virtual double evaluate_without_overflow(double x) const = 0;

  Interval domain_;
};

}  // namespace fastcurve::core
