// An even grid misses a narrow peak, but that lies where an inner sum such as x - c changes sign.
// So the graph is walked from x upwards, and the grid closes in on each such place.
#include "formula/grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/bracket.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::formula {
namespace {

constexpr int kEvenSteps = 256;
constexpr double kLadderRatio = 1.4142135623730951;
constexpr double kFinestRung = 0x1p-52;  // as a share of the domain
constexpr std::size_t kMostLadders = 32;
constexpr double kRadiansPerStep = 0.25;
constexpr double kMostPoints = 4e6;

bool changes_sign(double a, double b) { return (a < 0.0 && b > 0.0) || (a > 0.0 && b < 0.0); }

/// One node of a graph, as a function of x.
class Part {
 public:
  Part(const Graph& graph, Id id, const double* parameters)
      : program_(graph, {id}), evaluator_(program_) {
    evaluator_.set(parameters);
  }

  std::vector<double> values(const std::vector<double>& x) {
    core::poll_interrupt();
    std::vector<double> y(x.size());
    evaluator_.values(x.data(), x.size(), y.data());
    return y;
  }

  /// Where it crosses zero, and the ends of each run of x at which it is zero.
  std::vector<double> zeros(const std::vector<double>& x) {
    const std::vector<double> y = values(x);
    std::vector<core::Bracket> brackets;
    std::vector<double> touches;
    for (std::size_t i = 0; i < x.size(); ++i) {
      const bool is_inner = i > 0 && i + 1 < x.size();
      if (y[i] == 0.0 && !(is_inner && y[i - 1] == 0.0 && y[i + 1] == 0.0)) touches.push_back(x[i]);
      if (i > 0 && changes_sign(y[i - 1], y[i])) {
        brackets.push_back({x[i - 1], x[i], y[i - 1], y[i], 0.0});
      }
    }
    std::vector<double> found = core::find_roots(
        [&](const double* at, std::size_t n, double* out) { evaluator_.values(at, n, out); },
        brackets);
    found.insert(found.end(), touches.begin(), touches.end());
    return found;
  }

 private:
  Program program_;
  Evaluator evaluator_;
};

class GridBuilder {
 public:
  GridBuilder(const Expression& expression, const double* parameters, core::Interval domain,
              core::Interval within)
      : graph_(*expression.graph), parameters_(parameters), within_(within) {
    const double half = 0.5 * domain.upper - 0.5 * domain.lower;
    unit_ = half > 0.0 ? half : std::max(1.0, std::abs(domain.lower));
    for (int i = 0; i <= kEvenSteps; ++i) {
      const double share = static_cast<double>(i) / kEvenSteps;
      for (const auto& [lower, upper] : {domain, within})
        add(lower * (1.0 - share) + upper * share);
    }
    add_ladder(0.5 * domain.lower + 0.5 * domain.upper, unit_, HUGE_VAL);
    settle();
    for (const Id id : graph_.needed_by({expression.root})) visit(id);
  }

  Grid take() { return std::move(grid_); }

 private:
  void add(double x) {
    if (x >= within_.lower && x <= within_.upper) grid_.x.push_back(x);
  }

  void add_ladder(double centre, double from, double to) {
    to = std::min(to, std::max(within_.upper - centre, centre - within_.lower));
    from = std::max(from, std::numeric_limits<double>::min());
    while (from < to) {
      add(centre - from);
      add(centre + from);
      from *= kLadderRatio;
    }
  }

  void settle() {
    std::sort(grid_.x.begin(), grid_.x.end());
    grid_.x.erase(std::unique(grid_.x.begin(), grid_.x.end()), grid_.x.end());
  }

  void visit(Id id) {
    const Node node = graph_[id];
    if (!node.varies) return;
    switch (node.op) {
      case Op::sin:
      case Op::cos:
        return follow_phase(node.a);
      case Op::tan:
        follow_phase(node.a);
        return watch(graph_.make(Op::cos, node.a), true);
      case Op::minimum:
      case Op::maximum:
      case Op::less:
      case Op::less_equal:
      case Op::equal:
        return watch(graph_.make(Op::subtract, node.a, node.b), true);
      case Op::divide:
        return watch(node.b, true);
      case Op::whole_power:
        return watch(node.a, node.number < 0.0);
      case Op::abs:
      case Op::log:
      case Op::sqrt:
        return watch(node.a, true);
      case Op::exp:
      case Op::arctan:
      case Op::tanh:
      case Op::erf:
        return watch(node.a, false);
      case Op::multiply:
        for (const Id factor : {node.a, node.b}) {
          if (graph_[factor].op == Op::add || graph_[factor].op == Op::subtract)
            watch(factor, false);
        }
        return;
      default:
        return;
    }
  }

  void watch(Id id, bool breaks) {
    if (!graph_[id].varies) return;
    const std::vector<double> zeros = Part(graph_, id, parameters_).zeros(grid_.x);
    const std::size_t before = grid_.x.size();
    for (const double zero : zeros) {
      for (const double at :
           {std::nextafter(zero, -HUGE_VAL), zero, std::nextafter(zero, HUGE_VAL)}) {
        if (!breaks || at < within_.lower || at > within_.upper) continue;
        grid_.breaks.push_back(at);
        add(at);
      }
      if (zeros.size() > kMostLadders || std::count(centres_.begin(), centres_.end(), zero) > 0) {
        continue;
      }
      centres_.push_back(zero);
      add(zero);
      add_ladder(zero, kFinestRung * unit_, std::max(unit_, std::abs(zero)));
    }
    if (grid_.x.size() > before) settle();
  }

  void follow_phase(Id id) {
    const std::vector<double> x = grid_.x;
    const std::vector<double> phase = Part(graph_, id, parameters_).values(x);
    for (std::size_t i = 1; i < x.size(); ++i) {
      const double steps = std::ceil(std::abs(phase[i] - phase[i - 1]) / kRadiansPerStep);
      if (!std::isfinite(steps)) continue;
      if (steps + static_cast<double>(grid_.x.size()) > kMostPoints) {
        core::refuse("the formula swings too often between ", within_.lower, " and ", within_.upper,
                     " to be followed; choose a narrower range");
      }
      for (int k = 1; k < steps; ++k) add(x[i - 1] + (x[i] - x[i - 1]) * (k / steps));
    }
    if (grid_.x.size() > x.size()) settle();
  }

  Graph graph_;
  const double* parameters_;
  core::Interval within_;
  double unit_;
  Grid grid_;
  std::vector<double> centres_;  // of the ladders so far
};

}  // namespace

Grid resolve(const Expression& expression, const double* parameters, core::Interval domain,
             core::Interval within) {
  return GridBuilder(expression, parameters, domain, within).take();
}

std::vector<double> turning_points(const Expression& expression, const double* parameters,
                                   core::Interval domain, core::Interval within) {
  Grid grid = resolve(expression, parameters, domain, within);
  // Two turns closer than the grid have a zero of the curvature between them.
  const Expression slope = expression.derivative(1);
  const Expression curvature = slope.derivative(1);
  const std::vector<double> bends =
      Part(*curvature.graph, curvature.root, parameters).zeros(grid.x);
  grid.x.insert(grid.x.end(), bends.begin(), bends.end());
  std::sort(grid.x.begin(), grid.x.end());

  std::vector<double> points = Part(*slope.graph, slope.root, parameters).zeros(grid.x);
  points.insert(points.end(), grid.breaks.begin(), grid.breaks.end());
  const std::vector<double> y = Part(*expression.graph, expression.root, parameters).values(grid.x);
  for (std::size_t i = 1; i < y.size(); ++i) {
    if (std::isnan(y[i - 1]) != std::isnan(y[i]))
      points.push_back(grid.x[std::isnan(y[i]) ? i - 1 : i]);
  }
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

}  // namespace fastcurve::formula
