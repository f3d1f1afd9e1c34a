// What the place of each nonlinear parameter in a formula says about its likely size.
//
// A formula does something of interest within the data only if the arguments of its functions
// change by about 1 there, and the terms of its sums are comparable. Each such place gives a rule,
// which scales the parameters that multiply it. So no draw depends on the units of x or y.
#pragma once

#include <utility>
#include <vector>

#include "formula/graph.hpp"

namespace fastcurve::formula {

/// Multiplying each lever's parameter by s^exponent multiplies the rule's node by s.
struct Lever {
  int parameter;
  double exponent;
  bool turns;  // its sign is the node's
};

/// A node, added or subtracted.
using Term = std::pair<Id, double>;

inline constexpr int kMostMembers = 7;

struct Rule {
  enum class Kind {
    change,   // the node changes by 1 over some stretch of x
    wave,     // it is an angle, and makes as many turns as the data do
    unit,     // it is 1 at some x
    plain,    // it is a number such as an exponent
    base,     // its power by `others` changes by a factor e over some stretch of x
    balance,  // it cancels the sum of `others` at some x, or is of that size
    level,    // it is of the size of y
    divisor,  // the terms of the `members` rules before it make a sum with no zero in the data
  };

  Kind kind;
  Term term;
  std::vector<Term> others;
  std::vector<Lever> levers;
  ParameterSet sets = 0;
  bool turns = true;      // whether the levers can change the node's sign
  bool is_shift = false;  // a constant beside a function of x, as in x - c
  bool is_pole = false;   // the formula fails where the sum is zero
  bool is_angle = false;  // the sum is one
  bool is_jump = false;   // the sum's sign is compared, so it has no derivative
  int anchor = -1;        // the parameter of a shift within the node
  int members = 0;
  std::vector<Id> needed;  // to evaluate the term and the others
};

struct Rules {
  /// Inner ones first.
  std::vector<Rule> rules;
  ParameterSet ruled = 0;
  /// The nonlinear parameters of each term of the whole formula.
  std::vector<ParameterSet> groups;
  int waves = 0;
};

Rules read_rules(const Graph& graph, Id root, ParameterSet linear, ParameterSet nonlinear);

}  // namespace fastcurve::formula
