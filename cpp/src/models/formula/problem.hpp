// A formula with its options checked and put in the order of its parameters.
#pragma once

#include <optional>
#include <vector>

#include "fastcurve/core/formula_fit.hpp"
#include "formula/compiled.hpp"
#include "models/formula/rules.hpp"
#include "models/formula/triangle.hpp"

namespace fastcurve::formula {

struct Problem {
  Problem(core::Formula text, const core::FormulaOptions& options);

  const Compiled& compiled() const { return formula.compiled(); }
  const Graph& graph() const { return *compiled().value.graph; }
  int free_count() const { return static_cast<int>(order.size()); }
  bool allows(int j, double value) const { return value >= lower[j] && value <= upper[j]; }
  /// Whether any parameter lacks a start that a linear solve cannot supply.
  bool needs_search() const { return (nonlinear & ~given) != 0; }

  /// Whether this linear parameter multiplies no nonlinear one.
  bool is_offset(int j) const { return (offsets & only(j)) != 0; }

  core::Formula formula;
  const core::NamedFormula* named = nullptr;
  int count;  // of the parameters, without a named formula's x0

  Numbers start{};  // 0 where none is given
  Numbers lower{};
  Numbers upper{};
  bool is_bounded = false;
  ParameterSet given = 0;  // started or fixed

  /// The free parameters: first those in which the formula is linear, all at once; then the others.
  std::vector<int> order;
  int linear_count = 0;
  ParameterSet linear = 0;
  ParameterSet nonlinear = 0;
  ParameterSet offsets = 0;

  std::optional<Rules> rules;  // if it needs a search
};

}  // namespace fastcurve::formula
