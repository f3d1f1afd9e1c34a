#include "models/spline/local.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scaling.hpp"
#include "models/spline/penalty.hpp"

namespace fastcurve::core {
namespace {

// The likelihood takes the curve to be as rough as its penalty allows, and so smooths real curves
// too little. A step aims at this many times the roughness that it finds.
constexpr double kCaution = 1.8;
// The plain step converges slowly from one side; this power of it halves the steps.
constexpr double kOverstep = 1.6;
constexpr double kLongestStep = 100.0;

}  // namespace

// A kernel of half-width h belongs to lambda = h^(2 order) times the weight per unit of x.
double lambda_of_length(double weight, double length, int order) {
  const double h = length / kKnotsPerLength;
  double lambda = weight / kKnotsPerLength * h;
  for (int k = 1; k < order; ++k) lambda *= h * h;
  return lambda;
}

double stiffest(const CellData& data, const SplineBasis& basis, int order) {
  return kLongestStep * kLongestStep * data.weight * std::pow(scaled_range(basis), 2 * order - 1);
}

std::vector<double> lambda_for(const CellData& data, const SplineBasis& basis, const Detail& detail,
                               int order) {
  const std::vector<double>& edges = data.cells.edges();
  std::vector<double> before(edges.size());
  for (std::size_t c = 0; c < data.cells.size(); ++c) {
    before[c + 1] = before[c] + data.factors.weight(c * data.factors.width());
  }
  const auto weight_before = [&](double x) {
    const std::size_t c = data.cells.index().locate(x);
    const double share = std::clamp((x - edges[c]) / (edges[c + 1] - edges[c]), 0.0, 1.0);
    return before[c] + share * (before[c + 1] - before[c]);
  };
  const double most = stiffest(data, basis, order);
  std::vector<double> lambda = penalty_places(basis, order);
  for (double& value : lambda) {
    const double x = value;
    const double length = detail.length[data.cells.index().locate(x)];
    const double weight = std::max(weight_before(x + length / 2) - weight_before(x - length / 2),
                                   kEpsilon * data.weight);
    value = std::min(most, lambda_of_length(weight, length * basis.scale(), order));
  }
  free_jumps(lambda, data, basis, detail.jumps);
  return lambda;
}

void free_jumps(std::vector<double>& lambda, const CellData& data, const SplineBasis& basis,
                const std::vector<Interval>& jumps) {
  const int order = static_cast<int>(basis.size() - lambda.size());
  const std::vector<double> places = penalty_places(basis, order);
  for (const Interval jump : jumps) {
    const std::size_t cell = data.cells.index().locate(jump.lower);
    const double weight = data.factors.weight(cell * data.factors.width());
    const double length = (jump.upper - jump.lower) * basis.scale();
    const double loose =
        lambda_of_length(weight / (3 * kKnotsPerLength), length / (3 * kKnotsPerLength), order);
    auto j = static_cast<std::size_t>(std::upper_bound(places.begin(), places.end(), jump.lower) -
                                      places.begin());
    for (; j < places.size() && places[j] < jump.upper && loose > 0.0; ++j)
      lambda[j] = std::min(lambda[j], loose);
  }
}

// At the maximum, each equation's roughness is on average the variance times its freedom. Both are
// summed on a grid along the running sum of the freedom, with one node to a window.
void adapt(std::vector<double>& lambda, const Trial& trial, const Criterion& criterion,
           double window, double most) {
  struct Node {
    double expected = 0.0;
    double found = 0.0;
    double step = 0.0;
  };
  std::vector<Node> nodes(static_cast<std::size_t>(trial.edf / window) + 4);
  const auto for_each_place = [&](const auto& body) {
    double sum = 0.0;
    for (std::size_t j = 0; j < lambda.size(); sum += trial.freedom[j++]) {
      const double place = 1.0 + (sum + trial.freedom[j] / 2) / window;
      const auto node = static_cast<std::ptrdiff_t>(place);
      body(j, nodes[node], nodes[node + 1], place - static_cast<double>(node));
    }
  };
  const double variance = criterion.variance(trial);
  for_each_place([&](std::size_t j, Node& left, Node& right, double share) {
    const double expected = trial.freedom[j] * criterion.level(j, trial.order());
    const double found = trial.roughness[j] / variance;
    left.expected += (1.0 - share) * expected;
    right.expected += share * expected;
    left.found += (1.0 - share) * found;
    right.found += share * found;
  });
  for (std::size_t i = 1; i + 1 < nodes.size(); ++i) {
    const double expected = nodes[i - 1].expected + nodes[i].expected + nodes[i + 1].expected;
    const double found = nodes[i - 1].found + nodes[i].found + nodes[i + 1].found;
    const double ratio = kCaution * (expected + kLeastFreedom) / (found + kLeastFreedom);
    nodes[i].step = kOverstep * std::log(std::clamp(ratio, 1.0 / kLongestStep, kLongestStep));
  }
  for_each_place([&](std::size_t j, const Node& left, const Node& right, double share) {
    lambda[j] = std::min(most, lambda[j] * std::exp(left.step + share * (right.step - left.step)));
  });
}

}  // namespace fastcurve::core
