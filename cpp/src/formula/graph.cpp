#include "formula/graph.hpp"

#include <cmath>
#include <cstring>

namespace fastcurve::formula {
namespace {

double raise(double base, int exponent) {
  double result = 1.0;
  for (int left = std::abs(exponent); left > 0; left /= 2, base *= base) {
    if (left % 2 == 1) result *= base;
  }
  return exponent < 0 ? 1.0 / result : result;
}

}  // namespace

double apply(const Node& node, double a, double b, double c) {
  // clang-format off
  switch (node.op) {
    case Op::negate: return -a;
    case Op::whole_power: return raise(a, node.whole());
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::abs: return std::abs(a);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::arctan: return std::atan(a);
    case Op::tanh: return std::tanh(a);
    case Op::erf: return std::erf(a);
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::chain: return a == 0.0 || b == 0.0 ? 0.0 : a * b;
    case Op::divide: return a / b;
    case Op::minimum: return a < b || std::isnan(a) ? a : b;
    case Op::maximum: return a > b || std::isnan(a) ? a : b;
    case Op::less: return a < b ? 1.0 : 0.0;
    case Op::less_equal: return a <= b ? 1.0 : 0.0;
    case Op::equal: return a == b ? 1.0 : 0.0;
    case Op::power: return std::pow(a, b);
    case Op::where: return a != 0.0 ? b : c;
    default: return a;
  }
  // clang-format on
}

Id Graph::make(Op op, Id a, Id b, Id c) {
  // In -x / t the sign costs nothing per point once it is on t.
  const bool moves_sign = (op == Op::multiply || op == Op::divide) && nodes_[a].op == Op::negate &&
                          nodes_[a].varies && !nodes_[b].varies;
  if (!moves_sign) return insert({op, a, b, c});
  const Id plain = nodes_[a].a;
  return insert({op, plain, insert({Op::negate, b})});
}

Id Graph::power(Id a, Id b) {
  if (nodes_[b].op == Op::constant) {
    const double exponent = nodes_[b].number;
    if (exponent == 1.0) return a;
    if (exponent == 0.5) return make(Op::sqrt, a);
    if (exponent == std::round(exponent) && std::abs(exponent) <= kMostWholePower) {
      return insert({Op::whole_power, a, kNone, kNone, exponent});
    }
  }
  return make(Op::power, a, b, make(Op::log, make(Op::abs, a)));
}

Id Graph::insert(Node node) {
  node.varies = node.op == Op::x;
  node.uses = node.op == Op::parameter ? only(node.whole()) : 0;
  bool folds = node.a != kNone;
  for (const Id operand : {node.a, node.b, node.c}) {
    if (operand == kNone) continue;
    node.varies = node.varies || nodes_[operand].varies;
    node.uses |= nodes_[operand].uses;
    folds = folds && nodes_[operand].op == Op::constant;
  }
  if (folds) {
    const auto value = [&](Id id) { return id == kNone ? 0.0 : nodes_[id].number; };
    node = {Op::constant, kNone, kNone, kNone,
            apply(node, value(node.a), value(node.b), value(node.c))};
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, &node.number, sizeof bits);
  const auto [entry, is_new] = known_.try_emplace({node.op, node.a, node.b, node.c, bits}, size());
  if (is_new) nodes_.push_back(node);

  return entry->second;
}

std::vector<Id> Graph::needed_by(const std::vector<Id>& roots) const {
  std::vector<char> needed(nodes_.size());
  for (const Id root : roots) needed[root] = 1;
  std::vector<Id> ids;
  for (Id id = size() - 1; id >= 0; --id) {
    if (needed[id] == 0) continue;
    ids.push_back(id);
    for (const Id operand : {nodes_[id].a, nodes_[id].b, nodes_[id].c}) {
      if (operand != kNone) needed[operand] = 1;
    }
  }
  return {ids.rbegin(), ids.rend()};
}

void Graph::evaluate(const std::vector<Id>& ids, double x, const double* parameters,
                     double* values) const {
  const auto value = [values](Id id) { return id == kNone ? 0.0 : values[id]; };
  for (const Id id : ids) {
    const Node& node = nodes_[id];
    if (node.a != kNone) {
      values[id] = apply(node, values[node.a], value(node.b), value(node.c));
    } else if (node.op == Op::parameter) {
      values[id] = parameters[node.whole()];
    } else {
      values[id] = node.op == Op::x ? x : node.number;
    }
  }
}

}  // namespace fastcurve::formula
