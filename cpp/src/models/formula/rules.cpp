#include "models/formula/rules.hpp"

#include <algorithm>
#include <cmath>

namespace fastcurve::formula {
namespace {

// Bounds the recursion. A parameter that lies deeper in products is drawn as a plain number.
constexpr int kMostDepth = 64;

bool is_sum(const Node& node) { return node.op == Op::add || node.op == Op::subtract; }

/// The terms of a sum, from left to right. With `scaled`, constant factors are looked through too.
std::vector<Term> terms_of(const Graph& graph, Id id, bool scaled) {
  std::vector<Term> terms;
  std::vector<Term> open{{id, 1.0}};
  while (!open.empty()) {
    const auto [at, sign] = open.back();
    const Node& node = graph[at];
    open.pop_back();
    if (is_sum(node)) {
      open.insert(open.end(), {{node.b, node.op == Op::add ? sign : -sign}, {node.a, sign}});
    } else if (scaled && node.op == Op::multiply && graph[node.a].varies != graph[node.b].varies &&
               is_sum(graph[graph[node.a].varies ? node.a : node.b])) {
      open.emplace_back(graph[node.a].varies ? node.a : node.b, sign);
    } else {
      terms.emplace_back(at, sign);
    }
  }
  return terms;
}

class RuleReader {
 public:
  RuleReader(const Graph& graph, ParameterSet linear, ParameterSet nonlinear)
      : graph_(graph), linear_(linear), open_(nonlinear), is_read_(graph.size()) {}

  Rules run(Id root) {
    const ParameterSet nonlinear = open_;
    std::vector<char> is_reached(root + 1);  // other than as the logarithm within a power
    is_reached[root] = 1;
    for (Id id = root; id >= 0; --id) {
      const Node& node = graph_[id];
      for (const Id operand : {node.a, node.b, node.op == Op::power ? kNone : node.c}) {
        if (operand != kNone && is_reached[id] != 0) is_reached[operand] = 1;
      }
    }
    for (Id id = 0; id <= root; ++id) {
      if (is_reached[id] != 0 && graph_[id].a != kNone && !is_sum(graph_[id])) visit(graph_[id]);
    }
    read_sum(root, {});
    claim(Rule::Kind::level, root);
    for (const Term& term : terms_of(graph_, root, true)) {
      const ParameterSet set = graph_[term.first].uses & nonlinear;
      std::vector<ParameterSet>& groups = found_.groups;
      if (set != 0 && std::count(groups.begin(), groups.end(), set) == 0) groups.push_back(set);
    }
    return std::move(found_);
  }

 private:
  /// Appends levers among the open parameters that scale this node, or fails and appends none.
  bool find_levers(Id id, double power, bool turns, std::vector<Lever>& out, int depth = 0) const {
    const Node& node = graph_[id];
    if ((node.uses & open_) == 0 || depth > kMostDepth) return false;
    const std::size_t before = out.size();
    const auto within = [&](Id operand, double exponent, bool keeps_sign) {
      return find_levers(operand, power * exponent, turns && keeps_sign, out, depth + 1);
    };
    const auto alone_within = [&](Id operand, double exponent, Id other) {
      if (within(operand, exponent, true) &&
          (graph_[other].uses & only(out.back().parameter)) == 0) {
        return true;
      }
      out.resize(before);
      return false;
    };
    switch (node.op) {
      case Op::parameter:
        out.push_back({node.whole(), 1.0 / power, turns});
        return true;
      case Op::negate:
      case Op::abs:
      case Op::sqrt:
        return within(node.a, node.op == Op::sqrt ? 0.5 : 1.0, node.op == Op::negate);
      case Op::whole_power:
        return node.number != 0.0 && within(node.a, node.number, node.whole() % 2 != 0);
      case Op::power:
        return graph_[node.b].op == Op::constant && within(node.a, graph_[node.b].number, false);
      case Op::multiply:
        return alone_within(node.a, 1.0, node.b) || alone_within(node.b, 1.0, node.a);
      case Op::divide:
        return alone_within(node.a, 1.0, node.b) || alone_within(node.b, -1.0, node.a);
      case Op::add:
      case Op::subtract:
      case Op::minimum:
      case Op::maximum:
        if (within(node.a, 1.0, true) && within(node.b, 1.0, true)) return true;
        out.resize(before);
        return false;
      default:
        return false;
    }
  }

  /// Adds the rule if its term has levers.
  bool add(Rule rule) {
    std::vector<Lever> levers;
    if ((graph_[rule.term.first].uses & linear_) != 0 ||
        !find_levers(rule.term.first, 1.0, true, levers)) {
      return false;
    }
    for (const Lever& lever : levers) {
      if ((rule.sets & only(lever.parameter)) == 0) rule.levers.push_back(lever);
      rule.sets |= only(lever.parameter);
      rule.turns = rule.turns && lever.turns;
    }
    std::vector<Id> roots{rule.term.first};
    ParameterSet uses = graph_[rule.term.first].uses;
    for (const Term& other : rule.others) {
      roots.push_back(other.first);
      uses |= graph_[other.first].uses;
    }
    rule.needed = graph_.needed_by(roots);
    for (const Rule& inner : found_.rules) {
      if (inner.is_shift && !inner.is_pole && (inner.sets & uses & ~rule.sets) != 0) {
        rule.anchor = inner.levers.front().parameter;
      }
    }
    open_ &= ~rule.sets;
    found_.ruled |= rule.sets;
    found_.waves += rule.kind == Rule::Kind::wave ? 1 : 0;
    found_.rules.push_back(std::move(rule));
    return true;
  }

  bool claim(Rule::Kind kind, Id id, std::vector<Term> others = {}) {
    Rule rule{};
    rule.kind = graph_[id].varies || !others.empty() || kind == Rule::Kind::level
                    ? kind
                    : Rule::Kind::plain;
    rule.term = {id, 1.0};
    rule.others = std::move(others);
    return add(std::move(rule));
  }

  void read_sum(Id id, const Rule& context) {
    if (!is_sum(graph_[id]) || is_read_[id] != 0) return;
    is_read_[id] = 1;
    balance(terms_of(graph_, id, false), context);
  }

  void balance(const std::vector<Term>& terms, Rule rule) {
    std::vector<Term> movable;
    ParameterSet uses = 0;
    for (const Term& term : terms) {
      std::vector<Lever> levers;
      (find_levers(term.first, 1.0, true, levers) ? movable : rule.others).push_back(term);
      uses |= graph_[term.first].uses;
    }
    if ((uses & linear_) != 0) {
      for (const Term& term : movable) claim(Rule::Kind::level, term.first);
      return;
    }
    const auto varies = [&](const Term& term) { return graph_[term.first].varies; };
    const auto is_zero = [&](const Term& term) { return graph_.is_constant(term.first, 0.0); };
    rule.others.erase(std::remove_if(rule.others.begin(), rule.others.end(), is_zero),
                      rule.others.end());
    // If every term has levers, one leads, and an outer rule is left to scale them all.
    const bool is_tied = rule.others.empty();
    const ParameterSet open = open_;
    if (is_tied && !movable.empty()) {
      auto leader = std::find_if(movable.begin(), movable.end(), varies);
      if (leader == movable.end()) leader = movable.begin();
      rule.others.push_back(*leader);
      movable.erase(leader);
    }
    rule.kind = Rule::Kind::balance;
    Rule whole{};
    whole.kind = Rule::Kind::divisor;
    for (const Term& term : movable) {
      rule.term = term;
      rule.is_shift = !varies(term) && std::any_of(rule.others.begin(), rule.others.end(), varies);
      if (!add(rule)) continue;
      ++whole.members;
      whole.sets |= found_.rules.back().sets;
    }
    if (rule.is_pole && whole.members >= 2 && whole.members <= kMostMembers) {
      found_.rules.push_back(whole);
    }
    if (is_tied) open_ = open;
  }

  void visit(const Node& node) {
    if ((node.uses & open_) == 0) return;
    const bool is_angle = node.op == Op::sin || node.op == Op::cos || node.op == Op::tan;
    Rule context{};
    context.is_angle = is_angle;
    context.is_pole = node.op == Op::log || node.op == Op::sqrt || node.op == Op::power ||
                      (node.op == Op::whole_power && node.number < 0.0);
    read_sum(node.a, context);
    context.is_pole = node.op == Op::divide;
    for (const Id operand : {node.b, node.op == Op::power ? kNone : node.c}) {
      if (operand != kNone) read_sum(operand, context);
    }
    if (is_angle) {
      claim(Rule::Kind::wave, node.a);
    } else if (node.op == Op::exp || node.op == Op::arctan || node.op == Op::tanh ||
               node.op == Op::erf) {
      claim(Rule::Kind::change, node.a);
    } else if (node.op == Op::log) {
      claim(Rule::Kind::unit, node.a);
    } else if (node.op == Op::power && graph_[node.b].op != Op::constant) {
      if (!claim(Rule::Kind::change, node.b) && graph_[node.b].varies && !graph_[node.a].varies) {
        claim(Rule::Kind::base, node.a, {{node.b, 1.0}});
      }
      claim(Rule::Kind::unit, node.a);
    } else if (node.op >= Op::minimum && node.op <= Op::equal) {
      context.is_jump = node.op >= Op::less;
      balance({{node.a, 1.0}, {node.b, -1.0}}, context);
    }
  }

  const Graph& graph_;
  ParameterSet linear_;
  ParameterSet open_;  // nonlinear, and without a rule so far
  std::vector<char> is_read_;
  Rules found_;
};

}  // namespace

Rules read_rules(const Graph& graph, Id root, ParameterSet linear, ParameterSet nonlinear) {
  return RuleReader(graph, linear, nonlinear).run(root);
}

}  // namespace fastcurve::formula
