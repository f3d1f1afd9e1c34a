// What a formula's text becomes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formula/program.hpp"

namespace fastcurve::formula {

/// One function of x and the parameters.
struct Expression {
  Expression(std::shared_ptr<const Graph> nodes, Id id)
      : graph(std::move(nodes)), root(id), program(*graph, {root}) {}

  /// Of this order, by x.
  Expression derivative(int order) const;

  std::shared_ptr<const Graph> graph;
  Id root;
  Program program;
};

/// For p parameters.
struct Compiled {
  std::string text;
  std::vector<std::string> names;
  Expression value;
  /// The gradient times a direction, whose entries are the parameters p to 2 p - 1.
  Expression change;
  /// The derivative by parameter j is number j times tile j. Tile p is the value.
  Program gradient;
  std::vector<ParameterSet> gradient_uses;  // the parameters in each derivative
};

}  // namespace fastcurve::formula
