// Merging summaries. A change of basis in Wide loses nothing, so the only question is which basis
// keeps the merged A well conditioned. They are tried from the cheapest up.
#include <algorithm>
#include <cmath>
#include <utility>

#include "curve/newton_basis.hpp"
#include "linalg/qr.hpp"
#include "models/polynomial/plan.hpp"
#include "models/polynomial/summary.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// A basis is kept while the data reaches no further than this many times the span of its nodes.
constexpr double kMostGrowth = 4.0;
// New candidates between neighbouring nodes, and how often to choose among them.
constexpr int kSubdivisions = 4;
constexpr int kMostRounds = 3;

struct Trial {
  Summary summary;
  double condition;
};

/// Both sets of rows in the given basis. If that is a's, its solution serves as the pilot.
Trial combine(const Summary& a, const Summary& b, Points nodes, NewtonBasis basis) {
  const bool kept = basis.nodes == a.basis.nodes && basis.scales == a.basis.scales;
  const WideMatrix to_a = kept ? WideMatrix() : a.express(basis);
  const WideMatrix to_b = b.express(basis);
  const auto in_a = [&](const WideVector& coef) { return kept ? coef : product(to_a, coef); };

  WideMatrix A = congruent(b.A, to_b) + (kept ? a.A : congruent(a.A, to_a));
  const WideVector pilot = kept ? a.solution : WideVector(basis.size());
  const WideVector miss = b.solution - product(to_b, pilot);
  WideVector T = product(to_b.transpose(), product(b.A, miss));
  if (!kept) T += product(to_a.transpose(), product(a.A, a.solution));
  const NormalSolution step = solve_normal(A, T, kFullRefinement);

  WideVector solution = pilot + step.x;
  const std::int64_t n = a.n + b.n;
  const Wide rss =
      n > basis.size() ? a.squares(in_a(solution)) + b.squares(product(to_b, solution)) : Wide();
  return {{std::move(nodes),
           std::move(basis),
           std::move(A),
           std::move(solution),
           rss,
           n,
           {std::min(a.domain.lower, b.domain.lower), std::max(a.domain.upper, b.domain.upper)},
           std::max(a.weighting, b.weighting)},
          std::isnan(step.condition) ? HUGE_VAL : step.condition};
}

Trial combine(const Summary& a, const Summary& b, const Points& candidates, int degree) {
  Points nodes = leja_points(candidates, degree + 1);
  NewtonBasis basis = newton_basis(nodes.x);
  return combine(a, b, std::move(nodes), std::move(basis));
}

bool may_keep_basis(const Summary& a, const Summary& b, int degree) {
  const auto [lowest, highest] = std::minmax_element(a.nodes.x.begin(), a.nodes.x.end());
  const double reach = std::max(b.domain.upper, *highest) - std::min(b.domain.lower, *lowest);
  return a.basis.size() > degree && (degree == 0 || reach / kMostGrowth <= *highest - *lowest);
}

/// Adds weightless candidates between the given ones. As a stream grows, the rows that would make
/// good nodes are gone by the time they are wanted; any x where the data has mass serves as well.
void subdivide(Points& candidates) {
  std::vector<double> x = candidates.x;
  std::sort(x.begin(), x.end());
  for (std::size_t i = 1; i < x.size(); ++i) {
    for (int k = 1; k < kSubdivisions; ++k) {
      const double share = static_cast<double>(k) / kSubdivisions;
      candidates.push_back(x[i - 1] * (1.0 - share) + x[i] * share, 0.0, 0.0);
    }
  }
}

}  // namespace

Summary merged(const Summary& a, const Summary& b, int degree) {
  if ((a.weighting == Weighting::sigma) != (b.weighting == Weighting::sigma)) {
    refuse("rows with sigma and rows without it cannot be in one fit");
  }
  if (b.n > a.n) return merged(b, a, degree);
  const double limit = newton_condition_limit(degree);
  if (may_keep_basis(a, b, degree)) {
    Trial same = combine(a, b, a.nodes, a.basis);
    if (same.condition <= limit) return std::move(same.summary);
  }

  Points given = a.nodes;
  given.append(b.nodes);
  Trial best = combine(a, b, given, degree);
  for (int round = 0; round < kMostRounds && best.condition > limit; ++round) {
    Points candidates = given;
    if (round > 0) candidates.append(best.summary.nodes);
    if (best.summary.basis.size() > degree) subdivide(candidates);
    weigh_by_mass(candidates, best.summary.basis, best.summary.A, 0);
    Trial next = combine(a, b, candidates, degree);
    if (!(next.condition < best.condition)) break;
    best = std::move(next);
  }
  if (best.condition == HUGE_VAL) refuse_range();
  return std::move(best.summary);
}

}  // namespace fastcurve::core
