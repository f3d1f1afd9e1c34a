// Formulas in x as text, and the curves that they give. Nothing here knows of fitting.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::formula {
struct Compiled;
struct Expression;
}  // namespace fastcurve::formula

namespace fastcurve::core {

/// Numbers, x, pi, + - * / ** ^, exp log log10 sqrt abs sin cos tan arctan tanh erf minimum
/// maximum, and where(a < b, c, d) with any comparison. Every other name is a parameter. The text
/// is parsed, never executed. Immutable and cheap to copy.
class Formula {
 public:
  static constexpr std::size_t kMostCharacters = 10'000;
  static constexpr std::size_t kMostParameters = 50;

  /// The parameters are `names`, then any others in the order of their first appearance. Throws
  /// std::invalid_argument for text that is no formula.
  explicit Formula(std::string text, std::vector<std::string> names = {});

  const std::string& text() const;
  const std::vector<std::string>& names() const;
  /// The numbers, names and signs of the text.
  std::vector<std::string> tokens() const;

  const formula::Compiled& compiled() const { return *compiled_; }

 private:
  friend class FormulaCurve;
  std::shared_ptr<const formula::Compiled> compiled_;
};

/// A formula with values for its parameters, or a derivative of it. It is NaN where the formula is
/// undefined.
class FormulaCurve final : public Curve {
 public:
  /// With a `direction`, the curve is the rate at which the formula changes as its parameters move
  /// that way. `order` counts derivatives by x.
  FormulaCurve(Formula formula, std::vector<double> values, Interval domain,
               const std::vector<double>& direction = {}, int order = 0);

  const Formula& formula() const { return formula_; }
  std::vector<double> values() const;
  std::vector<double> direction() const;
  int order() const { return order_; }

  std::vector<double> turning_points(Interval within) const override;
  double rounding_error(double x) const override;

 private:
  bool evaluate_quickly(const double* x, std::size_t n, double* out) const override;
  double evaluate_without_overflow(double x) const override;
  std::shared_ptr<const Curve> differentiate(int order) const override;
  double integrate(double a, double b) const override;

  Formula formula_;
  std::vector<double> inputs_;  // the values, then the direction
  int order_;
  std::shared_ptr<const formula::Expression> expression_;
};

}  // namespace fastcurve::core
