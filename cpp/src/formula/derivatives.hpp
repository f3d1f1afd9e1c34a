// Exact derivatives, as more nodes of the same graph.
#pragma once

#include <vector>

#include "formula/graph.hpp"

namespace fastcurve::formula {

/// factor * shape, where the factor does not depend on x and so costs nothing per point.
struct Product {
  Id factor = kNone;  // kNone: the product is zero
  Id shape = kNone;
};

/// Of `root` by each of the first `count` parameters, in one backward sweep.
std::vector<Product> gradient(Graph& graph, Id root, int count);

/// Of `root` by x. At a corner it is that on the right.
Id slope(Graph& graph, Id root);

/// The sum of gradient[j] times the parameter first + j.
Id along_direction(Graph& graph, const std::vector<Product>& gradient, int first);

}  // namespace fastcurve::formula
