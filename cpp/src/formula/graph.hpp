// Expressions as a list of nodes, each after its operands, so that no walk needs recursion.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "formula/operation.hpp"

namespace fastcurve::formula {

using Id = std::int32_t;
inline constexpr Id kNone = -1;

/// Bit j stands for parameter j. Parameters from 64 on have no bit.
using ParameterSet = std::uint64_t;
inline ParameterSet only(int parameter) { return ParameterSet{parameter < 64} << (parameter & 63); }

struct Node {
  Op op = Op::constant;
  Id a = kNone;
  Id b = kNone;
  Id c = kNone;
  double number = 0.0;  // a constant's value, a parameter's index, or a whole exponent
  bool varies = false;  // with x
  ParameterSet uses = 0;

  int whole() const { return static_cast<int>(number); }
};

/// The value of a node that has operands, from theirs.
double apply(const Node& node, double a, double b, double c);

/// Equal expressions are one node, and those without x or a parameter are constants.
class Graph {
 public:
  const Node& operator[](Id id) const { return nodes_[id]; }
  Id size() const { return static_cast<Id>(nodes_.size()); }
  const std::vector<Node>& nodes() const { return nodes_; }

  Id x() { return insert({Op::x}); }
  Id constant(double value) { return insert({Op::constant, kNone, kNone, kNone, value}); }
  Id parameter(int index) { return insert({Op::parameter, kNone, kNone, kNone, 1.0 * index}); }
  Id make(Op op, Id a, Id b = kNone, Id c = kNone);
  /// a^b in its cheapest form.
  Id power(Id a, Id b);

  bool is_constant(Id id, double value) const {
    return nodes_[id].op == Op::constant && nodes_[id].number == value;
  }

  /// The nodes on which `roots` depend, themselves included, ascending.
  std::vector<Id> needed_by(const std::vector<Id>& roots) const;

  /// values[id] for each of these ascending nodes, whose operands are among them or known.
  void evaluate(const std::vector<Id>& ids, double x, const double* parameters,
                double* values) const;

 private:
  Id insert(Node node);

  std::vector<Node> nodes_;
  std::map<std::tuple<Op, Id, Id, Id, std::uint64_t>, Id> known_;
};

}  // namespace fastcurve::formula
