// A function of one variable that knows nothing of fitting.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace fastcurve::core {

struct Interval {
  double lower = 0.0;
  double upper = 0.0;
};

/// What an inverse does with a y that the curve takes at no x, or at several.
enum class Outside : unsigned char { raise, nan };

struct InverseOptions {
  Outside outside = Outside::raise;
  /// A y within slack(x) of the value at an end x of the domain follows the curve outward.
  std::function<double(double)> slack;
};

/// Immutable, so safe to share among threads. Bad arguments throw std::invalid_argument.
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

  std::shared_ptr<const Curve> derivative(int order = 1) const;

  /// From a to b, both finite.
  double integral(double a, double b) const;

  /// Every x in `within`, whose ends may be infinite, at which the curve equals y; ascending. A
  /// tangent is one root, a flat stretch gives its two ends, and a jump across y counts.
  std::vector<double> solve(double y, Interval within) const;
  std::vector<double> solve(double y) const { return solve(y, domain_); }

  /// The only x[i] in `within` with f(x[i]) = y[i], NaN for NaN.
  void inverse(const double* y, std::size_t n, Interval within, double* x,
               const InverseOptions& options = {}) const;

  /// Ascending x in the finite range `within`, between which the curve is continuous and monotone.
  /// A jump lies between two neighbouring doubles, both listed.
  virtual std::vector<double> turning_points(Interval within) const = 0;
  /// How far rounding in the fit may have moved the value at an x in the domain.
  virtual double rounding_error(double x) const = 0;

 protected:
  explicit Curve(Interval domain);

 private:
  /// In doubles. Returns whether all results are finite; the others are done again, slowly.
  virtual bool evaluate_quickly(const double* x, std::size_t n, double* out) const = 0;
  virtual double evaluate_without_overflow(double x) const = 0;

  virtual std::shared_ptr<const Curve> differentiate(int order) const = 0;
  /// For a < b.
  virtual double integrate(double a, double b) const = 0;
  /// Whether it is a straight line from each turning point to the next.
  virtual bool is_piecewise_straight() const { return false; }

  struct Outline;

  /// Holds the outline of the domain once it has been needed. A copy starts empty.
  struct Memo {
    Memo() = default;
    Memo(const Memo&) noexcept {}
    Memo& operator=(const Memo&) noexcept;
    ~Memo();

    mutable std::atomic<const Outline*> outline{nullptr};
  };

  /// The outline of any range but the domain is left in `space`.
  const Outline& outline(Interval within, std::unique_ptr<const Outline>& space) const;

  Memo memo_;
  Interval domain_;
};

}  // namespace fastcurve::core
