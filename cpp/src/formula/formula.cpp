#include "fastcurve/core/formula.hpp"

#include <algorithm>
#include <utility>

#include "formula/compiled.hpp"
#include "formula/derivatives.hpp"
#include "formula/parse.hpp"
#include "formula/tokens.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::formula {
namespace {

// Nodes to differentiate, over all orders: about order 40 of a Gaussian, or 3 of the longest text.
constexpr std::size_t kMostDerivativeWork = 150'000;

void check_names(const std::vector<std::string>& names) {
  if (names.size() > core::Formula::kMostParameters) {
    core::refuse("a formula may have at most ", core::Formula::kMostParameters, " parameters");
  }
  for (const std::string& name : names) {
    if (!can_name_parameter(name)) {
      core::refuse("a parameter cannot be named '", name, "': a name has Latin or Greek letters, ",
                   "digits and underscores, and is not x, pi or a function");
    }
    if (std::count(names.begin(), names.end(), name) > 1) {
      core::refuse("two parameters are named '", name, "'");
    }
  }
}

Compiled compile(std::string text, std::vector<std::string> names) {
  check_names(names);
  const auto graph = std::make_shared<Graph>();
  const Id root = parse(text, names, *graph);
  const int count = static_cast<int>(names.size());
  const std::vector<Product> slopes = gradient(*graph, root, count);
  const Id change = along_direction(*graph, slopes, count);
  std::vector<Id> tiles;
  std::vector<Id> numbers;
  std::vector<ParameterSet> uses;
  for (const auto& [factor, shape] : slopes) {
    uses.push_back((*graph)[factor].uses | (*graph)[shape].uses);
    numbers.push_back(factor);
    tiles.push_back(shape);
  }
  tiles.push_back(root);
  return {std::move(text), std::move(names),         {graph, root},
          {graph, change}, {*graph, tiles, numbers}, uses};
}

}  // namespace

Expression Expression::derivative(int order) const {
  const auto larger = std::make_shared<Graph>(*graph);
  Id id = root;
  std::size_t work = 0;
  for (int k = 0; k < order && !larger->is_constant(id, 0.0); ++k) {
    work += larger->needed_by({id}).size();
    if (work > kMostDerivativeWork) {
      core::refuse("derivatives of this formula beyond order ", k, " take too many operations");
    }
    id = slope(*larger, id);
  }
  return {larger, id};
}

}  // namespace fastcurve::formula

namespace fastcurve::core {

Formula::Formula(std::string text, std::vector<std::string> names)
    : compiled_(std::make_shared<const formula::Compiled>(
          formula::compile(std::move(text), std::move(names)))) {}

const std::string& Formula::text() const { return compiled_->text; }

const std::vector<std::string>& Formula::names() const { return compiled_->names; }

std::vector<std::string> Formula::tokens() const {
  std::vector<std::string> parts;
  for (const formula::Token& token : formula::tokenize(text())) parts.emplace_back(token.text);
  parts.pop_back();
  return parts;
}

}  // namespace fastcurve::core
