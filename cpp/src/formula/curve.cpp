#include <algorithm>
#include <cmath>
#include <utility>

#include "fastcurve/core/formula.hpp"
#include "formula/compiled.hpp"
#include "formula/grid.hpp"
#include "formula/quadrature.hpp"
#include "linalg/finite.hpp"
#include "linalg/scaling.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

constexpr int kMostOrder = 1000;
// The ulps by which a value may be off, for the size of its terms.
constexpr double kRoundingUlps = 64.0;

}  // namespace

FormulaCurve::FormulaCurve(Formula formula, std::vector<double> values, Interval domain,
                           const std::vector<double>& direction, int order)
    : Curve(domain), formula_(std::move(formula)), inputs_(std::move(values)), order_(order) {
  const std::size_t count = formula_.names().size();
  if (inputs_.size() != count || (!direction.empty() && direction.size() != count)) {
    refuse("the formula has ", count, " parameters, got ", inputs_.size(), " values and ",
           direction.size(), " directions");
  }
  if (!all_finite(inputs_.data(), count)) refuse("a formula's parameters must be finite");
  if (order < 0 || order > kMostOrder) {
    refuse("order must be between 0 and ", kMostOrder, ", got ", order);
  }
  inputs_.insert(inputs_.end(), direction.begin(), direction.end());
  const formula::Compiled& compiled = formula_.compiled();
  const formula::Expression& base = direction.empty() ? compiled.value : compiled.change;
  expression_ = order == 0 ? decltype(expression_)(formula_.compiled_, &base)
                           : std::make_shared<const formula::Expression>(base.derivative(order));
}

std::vector<double> FormulaCurve::values() const {
  return {inputs_.data(), inputs_.data() + formula_.names().size()};
}

std::vector<double> FormulaCurve::direction() const {
  return {inputs_.data() + formula_.names().size(), inputs_.data() + inputs_.size()};
}

bool FormulaCurve::evaluate_quickly(const double* x, std::size_t n, double* out) const {
  formula::Evaluator evaluator(expression_->program);
  evaluator.set(inputs_.data());
  evaluator.values(x, n, out);
  if (all_finite(x, n)) return true;
  for (std::size_t i = 0; i < n; ++i) out[i] = std::isnan(x[i]) ? x[i] : out[i];
  return true;  // an overflow is the formula's own, as in NumPy
}

double FormulaCurve::evaluate_without_overflow(double x) const { return (*this)(x); }

std::shared_ptr<const Curve> FormulaCurve::differentiate(int order) const {
  const int total = std::min(order, kMostOrder + 1) + order_;
  return std::make_shared<FormulaCurve>(formula_, values(), domain(), direction(), total);
}

double FormulaCurve::integrate(double a, double b) const {
  const formula::Grid grid = formula::resolve(*expression_, inputs_.data(), domain(), {a, b});
  return formula::integrate(*this, grid.x);
}

std::vector<double> FormulaCurve::turning_points(Interval within) const {
  return formula::turning_points(*expression_, inputs_.data(), domain(), within);
}

double FormulaCurve::rounding_error(double x) const {
  const formula::Graph& graph = *expression_->graph;
  const std::vector<formula::Id> ids = graph.needed_by({expression_->root});
  std::vector<double> value(graph.size());
  graph.evaluate(ids, x, inputs_.data(), value.data());
  // The formula with each sum replaced by the sum of the magnitudes of its terms.
  std::vector<double> size(graph.size());
  for (const formula::Id id : ids) {
    const formula::Node& node = graph[id];
    using formula::Op;
    const bool is_sum = node.op == Op::add || node.op == Op::subtract;
    size[id] = is_sum ? size[node.a] + size[node.b]
               : node.op == Op::multiply || node.op == Op::chain
                   ? std::max(size[node.a] * std::abs(value[node.b]),
                              size[node.b] * std::abs(value[node.a]))
                   : std::abs(value[id]);
  }
  const double total = size[expression_->root];
  return std::isfinite(total) ? kRoundingUlps * kEpsilon * total : 0.0;
}

}  // namespace fastcurve::core
