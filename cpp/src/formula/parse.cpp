#include "formula/parse.hpp"

#include <algorithm>
#include <cmath>

#include "fastcurve/core/formula.hpp"
#include "formula/tokens.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::formula {
namespace {

using core::refuse;

struct Operator {
  std::string_view text;
  Op op;
  int operands;
  int binding = 0;  // higher binds first; 0 opens a bracket
};

constexpr int kComparison = 1;
constexpr int kPower = 5;  // groups from the right, and binds before a sign on its left
constexpr Operator kNegate{"-", Op::negate, 1, 4};
constexpr Operator kBracket{"(", Op::copy, 1};

constexpr Operator kInfix[] = {
    {"<", Op::less, 2, kComparison},
    {"<=", Op::less_equal, 2, kComparison},
    {">", Op::less, 2, kComparison},
    {">=", Op::less_equal, 2, kComparison},
    {"==", Op::equal, 2, kComparison},
    {"!=", Op::equal, 2, kComparison},
    {"+", Op::add, 2, 2},
    {"-", Op::subtract, 2, 2},
    {"*", Op::multiply, 2, 3},
    {"/", Op::divide, 2, 3},
    {"**", Op::power, 2, kPower},
    {"^", Op::power, 2, kPower},
};

constexpr Operator kFunctions[] = {
    {"exp", Op::exp, 1},         {"log", Op::log, 1},     {"log10", Op::log, 1},
    {"sqrt", Op::sqrt, 1},       {"abs", Op::abs, 1},     {"sin", Op::sin, 1},
    {"cos", Op::cos, 1},         {"tan", Op::tan, 1},     {"arctan", Op::arctan, 1},
    {"tanh", Op::tanh, 1},       {"erf", Op::erf, 1},     {"minimum", Op::minimum, 2},
    {"maximum", Op::maximum, 2}, {"where", Op::where, 3},
};

template <std::size_t N>
const Operator* look_up(const Operator (&table)[N], std::string_view text) {
  const Operator* found =
      std::find_if(table, table + N, [&](const Operator& entry) { return entry.text == text; });
  return found == table + N ? nullptr : found;
}

bool is_pi(std::string_view name) { return name == "pi" || name == "\xCF\x80"; }

/// Dijkstra's shunting yard.
class Parser {
 public:
  Parser(std::vector<std::string>& names, Graph& graph) : names_(names), graph_(graph) {}

  Id run(const std::vector<Token>& tokens) {
    if (tokens.size() == 1) refuse("the formula is empty");
    bool wants_operand = true;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const Token& token = tokens[i];
      if (!wants_operand) {
        wants_operand = read_after_operand(token);
      } else if (token.kind == Token::Kind::name && tokens[i + 1].text == "(") {
        open_function(token);
        ++i;
      } else {
        wants_operand = read_before_operand(token);
      }
    }
    return pop(false);
  }

 private:
  struct Operand {
    Id id;
    bool is_comparison;
  };
  struct Waiting {
    const Operator* what;
    std::size_t position;
    int arguments = 1;
  };

  [[noreturn]] static void refuse_token(const Token& token, const char* wanted) {
    if (token.kind == Token::Kind::end) refuse("the formula ends where it needs ", wanted);
    refuse("the formula needs ", wanted, " at character ", token.position, ", not '", token.text,
           "'");
  }

  void open_function(const Token& token) {
    const Operator* function = look_up(kFunctions, token.text);
    if (function == nullptr) {
      std::string known;
      for (const Operator& entry : kFunctions) (known += ' ') += entry.text;
      refuse("the formula has an unknown function '", token.text, "' at character ", token.position,
             "; a product needs *, and the functions are", known);
    }
    waiting_.push_back({function, token.position});
  }

  /// Both return whether an operand must follow.
  bool read_before_operand(const Token& token) {
    if (token.kind == Token::Kind::number || token.kind == Token::Kind::name) {
      operands_.push_back({leaf(token), false});
      return false;
    }
    if (token.text == "(" || token.text == "-") {
      waiting_.push_back({token.text == "(" ? &kBracket : &kNegate, token.position});
    } else if (token.text != "+") {
      refuse_token(token, "a number, a name or '('");
    }
    return true;
  }

  bool read_after_operand(const Token& token) {
    if (const Operator* infix = look_up(kInfix, token.text)) {
      reduce_above(infix->binding == kPower ? kPower : infix->binding - 1);
      waiting_.push_back({infix, token.position});
      return true;
    }
    reduce_above(0);
    if (token.kind == Token::Kind::end) {
      if (waiting_.empty()) return false;
      refuse("the formula never closes the bracket from character ", waiting_.back().position);
    }
    if (waiting_.empty() || (token.text != ")" && token.text != ",") ||
        (token.text == "," && waiting_.back().what == &kBracket)) {
      refuse_token(token, "an operator such as *");
    }
    Waiting& open = waiting_.back();
    if (token.text == ",") {
      ++open.arguments;
      return true;
    }
    if (open.arguments != open.what->operands) {
      refuse(open.what->text, " at character ", open.position, " of the formula takes ",
             open.what->operands, open.what->operands == 1 ? " argument" : " arguments", ", got ",
             open.arguments);
    }
    reduce();
    return false;
  }

  Id leaf(const Token& token) {
    if (token.kind == Token::Kind::number) return graph_.constant(token.value);
    if (token.text == "x") return graph_.x();
    if (is_pi(token.text)) return graph_.constant(kPi);
    if (look_up(kFunctions, token.text) != nullptr) {
      refuse(token.text, " at character ", token.position,
             " of the formula is a function, and needs its argument in brackets");
    }
    const auto index = std::find(names_.begin(), names_.end(), token.text) - names_.begin();
    if (static_cast<std::size_t>(index) == names_.size()) names_.emplace_back(token.text);
    if (names_.size() > core::Formula::kMostParameters) {
      refuse("a formula may have at most ", core::Formula::kMostParameters, " parameters");
    }
    return graph_.parameter(static_cast<int>(index));
  }

  Id pop(bool wants_comparison) {
    const Operand top = operands_.back();
    operands_.pop_back();
    if (top.is_comparison != wants_comparison) {
      refuse("in a formula, one comparison is the first argument of where, and none stands ",
             "elsewhere: where(x < c, a, b)");
    }
    return top.id;
  }

  void reduce_above(int binding) {
    while (!waiting_.empty() && waiting_.back().what->binding > binding) reduce();
  }

  void reduce() {
    const Operator& what = *waiting_.back().what;
    waiting_.pop_back();
    if (&what == &kBracket) return;
    Id in[3] = {kNone, kNone, kNone};
    for (int k = what.operands - 1; k >= 0; --k) in[k] = pop(what.op == Op::where && k == 0);
    if (what.text.front() == '>') std::swap(in[0], in[1]);
    Id id = what.op == Op::power ? graph_.power(in[0], in[1])
                                 : graph_.make(what.op, in[0], in[1], in[2]);
    if (what.text == "!=") id = graph_.make(Op::equal, id, graph_.constant(0.0));
    if (what.text == "log10") id = graph_.make(Op::divide, id, graph_.constant(std::log(10.0)));
    operands_.push_back({id, what.binding == kComparison});
  }

  std::vector<std::string>& names_;
  Graph& graph_;
  std::vector<Operand> operands_;
  std::vector<Waiting> waiting_;
};

}  // namespace

Id parse(std::string_view text, std::vector<std::string>& names, Graph& graph) {
  return Parser(names, graph).run(tokenize(text));
}

bool can_name_parameter(std::string_view name) {
  return is_name(name) && name != "x" && !is_pi(name) && look_up(kFunctions, name) == nullptr;
}

}  // namespace fastcurve::formula
