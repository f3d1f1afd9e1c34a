// Every product here is an Op::chain. In 1 / (1 + exp(u)) at u = 1000, or (c / x)^h at x = 0, an
// inner derivative is infinite where the outer one has vanished, and the limit is 0.
#include "formula/derivatives.hpp"

#include <cmath>

#include "formula/parse.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::formula {
namespace {

class ChainRule {
 public:
  explicit ChainRule(Graph& graph) : graph_(graph), one_(graph.constant(1.0)) {}

  Product unit() const { return {one_, one_}; }

  Id join(Product p) { return p.factor == kNone ? number(0.0) : chain(p.factor, p.shape); }

  Product sum(Product p, Product q) {
    if (p.factor == kNone || q.factor == kNone) return p.factor == kNone ? q : p;
    if (p.shape == q.shape) return {graph_.make(Op::add, p.factor, q.factor), p.shape};
    if (p.factor == q.factor) return {p.factor, graph_.make(Op::add, p.shape, q.shape)};
    return {one_, graph_.make(Op::add, join(p), join(q))};
  }

  Product times(Product p, Id by) {
    if (p.factor == kNone) return p;
    Id& part = graph_[by].varies ? p.shape : p.factor;
    part = chain(part, by);
    return p;
  }

  /// p times the derivative of a node by its operand 0, 1 or 2.
  Product through(Product p, Id id, int operand) {
    if (p.factor == kNone) return p;
    const Node node = graph_[id];
    const Id a = node.a;
    const Id b = node.b;
    const bool is_first = operand == 0;
    const auto with = [&](std::initializer_list<Id> factors) {
      for (const Id factor : factors) p = times(p, factor);
      return p;
    };
    const auto either = [&](Id condition, bool is_true) {
      return is_true ? condition : graph_.make(Op::equal, condition, number(0.0));
    };
    // clang-format off
    switch (node.op) {
      case Op::add: return p;
      case Op::subtract: return is_first ? p : with({number(-1.0)});
      case Op::negate: return with({number(-1.0)});
      case Op::multiply:
      case Op::chain: return with({is_first ? b : a});
      case Op::divide: return is_first ? with({raised(b, -1)}) : with({number(-1.0), id, raised(b, -1)});
      case Op::whole_power: return with({number(node.number), raised(a, node.whole() - 1)});
      case Op::exp: return with({id});
      case Op::log: return with({raised(a, -1)});
      case Op::sqrt: return with({number(0.5), raised(id, -1)});
      case Op::sin: return with({graph_.make(Op::cos, a)});
      case Op::cos: return with({number(-1.0), graph_.make(Op::sin, a)});
      case Op::tan: return with({graph_.make(Op::add, one_, raised(id, 2))});
      case Op::arctan: return with({raised(graph_.make(Op::add, one_, raised(a, 2)), -1)});
      case Op::tanh: return with({graph_.make(Op::subtract, one_, raised(id, 2))});
      case Op::erf: return with({number(2.0 / std::sqrt(kPi)), graph_.make(Op::exp, graph_.make(Op::negate, raised(a, 2)))});
      case Op::abs: return with({graph_.make(Op::where, graph_.make(Op::less, a, number(0.0)), number(-1.0), one_)});
      case Op::minimum: return with({either(graph_.make(Op::less, a, b), is_first)});
      case Op::maximum: return with({either(graph_.make(Op::less, b, a), is_first)});
      case Op::where: return is_first ? Product{} : with({either(a, operand == 1)});
      case Op::power:
        if (operand == 2) return {};
        return is_first ? with({b, id, raised(a, -1)}) : with({id, node.c});
      default: return {};  // a comparison
    }
    // clang-format on
  }

  /// The derivative of a node by x, from those of its operands.
  Product forward(Id id, Product da, Product db, Product dc) {
    const Node node = graph_[id];
    if (node.op == Op::power) {  // b a^(b - 1) is right at a = 0 too, unlike b a^b / a
      const Id lower = graph_.power(node.a, graph_.make(Op::subtract, node.b, one_));
      return sum(times(times(da, node.b), lower), through(db, id, 1));
    }
    const Product result = sum(sum(through(da, id, 0), through(db, id, 1)), through(dc, id, 2));
    if (result.factor == kNone ||
        (node.op != Op::abs && node.op != Op::minimum && node.op != Op::maximum)) {
      return result;
    }
    // To the right of a tie, the slopes decide which operand is taken.
    const bool is_abs = node.op == Op::abs;
    const Id tie = graph_.make(Op::equal, node.a, is_abs ? number(0.0) : node.b);
    const Id at_tie = graph_.make(node.op, join(da), is_abs ? kNone : join(db));
    return {one_, graph_.make(Op::where, tie, at_tie, join(result))};
  }

 private:
  Id number(double value) { return graph_.constant(value); }
  Id raised(Id a, int exponent) { return exponent == 0 ? one_ : graph_.power(a, number(exponent)); }

  Id chain(Id a, Id b) {
    if (graph_.is_constant(a, 0.0) || b == one_) return a;
    if (graph_.is_constant(b, 0.0) || a == one_) return b;
    return graph_.make(Op::chain, std::min(a, b), std::max(a, b));
  }

  Graph& graph_;
  Id one_;
};

}  // namespace

std::vector<Product> gradient(Graph& graph, Id root, int count) {
  const std::vector<Id> ids = graph.needed_by({root});
  ChainRule chain_rule(graph);
  std::vector<Product> adjoint(root + 1);
  adjoint[root] = chain_rule.unit();
  std::vector<Product> result(count);
  for (auto at = ids.rbegin(); at != ids.rend(); ++at) {
    const Node node = graph[*at];
    if (node.op == Op::parameter) result[node.whole()] = adjoint[*at];
    const Id operands[] = {node.a, node.b, node.c};
    for (int k = 0; k < 3; ++k) {
      if (operands[k] == kNone || graph[operands[k]].uses == 0) continue;
      adjoint[operands[k]] =
          chain_rule.sum(adjoint[operands[k]], chain_rule.through(adjoint[*at], *at, k));
    }
  }
  for (Product& entry : result) {
    if (entry.factor == kNone) entry = {graph.constant(0.0), graph.constant(0.0)};
  }
  return result;
}

Id slope(Graph& graph, Id root) {
  core::poll_interrupt();
  const std::vector<Id> ids = graph.needed_by({root});
  ChainRule chain_rule(graph);
  std::vector<Product> slopes(root + 1);
  const auto of = [&](Id id) { return id == kNone ? Product{} : slopes[id]; };
  for (const Id id : ids) {
    const Node node = graph[id];
    if (!node.varies) continue;
    slopes[id] = node.op == Op::x ? chain_rule.unit()
                                  : chain_rule.forward(id, of(node.a), of(node.b), of(node.c));
  }
  return chain_rule.join(slopes[root]);
}

Id along_direction(Graph& graph, const std::vector<Product>& gradient, int first) {
  ChainRule chain_rule(graph);
  Product total;
  for (const Product& entry : gradient) {
    total = chain_rule.sum(total, chain_rule.times(entry, graph.parameter(first++)));
  }
  return chain_rule.join(total);
}

}  // namespace fastcurve::formula
