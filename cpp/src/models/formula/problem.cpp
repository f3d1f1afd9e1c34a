#include "models/formula/problem.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <utility>

#include "runtime/errors.hpp"

namespace fastcurve::formula {
namespace {

using core::refuse;

int index_of(const Problem& problem, const std::string& name, const char* option) {
  const std::vector<std::string>& names = problem.formula.names();
  std::string known;
  for (int j = 0; j < problem.count; ++j) {
    if (names[j] == name) return j;
  }
  for (int j = 0; j < problem.count; ++j) known += (j > 0 ? ", " : "") + names[j];
  refuse(option, " names '", name, "', which is no parameter; the formula has ", known);
}

void read_values(Problem& problem, const std::map<std::string, double>& values,
                 const char* option) {
  for (const auto& [name, value] : values) {
    const int j = index_of(problem, name, option);
    if (!std::isfinite(value)) refuse(option, " must be finite, got ", value, " for '", name, "'");
    if (!problem.allows(j, value)) {
      refuse(option, " has ", value, " for '", name, "', outside its bounds (", problem.lower[j],
             ", ", problem.upper[j], ")");
    }
    problem.start[j] = value;
    problem.given |= only(j);
  }
}

/// A large set among `free` in which the formula is linear. Two parameters clash if they multiply
/// each other, and those with the fewest clashes are taken first.
ParameterSet find_linear(const Graph& graph, Id root, ParameterSet free, int count) {
  std::array<ParameterSet, 64> clashes{};
  for (const Id id : graph.needed_by({root})) {
    const Node& node = graph[id];
    if (node.a == kNone || node.op == Op::add || node.op == Op::subtract || node.op == Op::negate) {
      continue;
    }
    if (node.op != Op::multiply) {
      free &= ~(node.op == Op::divide  ? graph[node.b]
                : node.op == Op::where ? graph[node.a]
                                       : node)
                   .uses;
      continue;
    }
    for (int j = 0; j < count; ++j) {
      if ((graph[node.a].uses & only(j)) != 0) clashes[j] |= graph[node.b].uses;
      if ((graph[node.b].uses & only(j)) != 0) clashes[j] |= graph[node.a].uses;
    }
  }
  ParameterSet linear = 0;
  while (free != 0) {
    const auto cost = [&](int j) { return std::bitset<64>(clashes[j] & free).count(); };
    int best = 0;
    for (int j = 0; j < count; ++j) {
      if ((free & only(j)) != 0 && ((free & only(best)) == 0 || cost(j) < cost(best))) best = j;
    }
    free &= ~only(best);
    if ((clashes[best] & only(best)) != 0) continue;
    linear |= only(best);
    free &= ~clashes[best];
  }
  return linear;
}

}  // namespace

Problem::Problem(core::Formula text, const core::FormulaOptions& options)
    : formula(std::move(text)), count(static_cast<int>(formula.names().size())) {
  core::check_fit_options(options);
  for (const core::NamedFormula& entry : core::named_formulas()) {
    if (&entry.formula.compiled() != &compiled()) continue;
    named = &entry;
    count = static_cast<int>(entry.parameters);
  }
  if (count == 0) refuse("the formula has no parameter to fit: every name but x and pi is one");
  if (graph()[compiled().value.root].op == Op::parameter && formula.names()[0].size() > 2 &&
      formula.names()[0] == formula.text()) {
    std::string known;
    for (const core::NamedFormula& entry : core::named_formulas()) known += entry.name + ", ";
    refuse("no model is named '", formula.text(), "'; there are ", known,
           "or write a formula in x. ", "For a constant, write (", formula.text(), ")");
  }

  lower.fill(-HUGE_VAL);
  upper.fill(HUGE_VAL);
  for (const auto& [name, range] : options.bounds) {
    const int j = index_of(*this, name, "bounds");
    if (!(range.lower < range.upper)) {
      refuse("bounds must have lower < upper, got (", range.lower, ", ", range.upper, ") for '",
             name, "'; fixed holds a parameter at one value");
    }
    lower[j] = range.lower;
    upper[j] = range.upper;
    start[j] = std::clamp(0.0, range.lower, range.upper);
    is_bounded = true;
  }
  read_values(*this, options.start, "start");
  read_values(*this, options.fixed, "fixed");

  ParameterSet free = only(count) - 1;
  for (const auto& entry : options.fixed) free &= ~only(index_of(*this, entry.first, "fixed"));
  linear = find_linear(graph(), compiled().value.root, free, count);
  nonlinear = free & ~linear;
  for (int j = 0; j < count; ++j) {
    if ((compiled().gradient_uses[j] & nonlinear) == 0) offsets |= only(j);
  }
  order.reserve(count);
  for (const ParameterSet set : {linear, nonlinear}) {
    linear_count = free_count();
    for (int j = 0; j < count; ++j) {
      if ((set & only(j)) != 0) order.push_back(j);
    }
  }
  if (needs_search()) rules = read_rules(graph(), compiled().value.root, linear, nonlinear);
}

}  // namespace fastcurve::formula
