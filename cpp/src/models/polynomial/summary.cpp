#include "models/polynomial/summary.hpp"

#include <cmath>

#include "curve/newton_basis.hpp"
#include "linalg/finite.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// No sum of doubles in any basis comes near this exponent.
constexpr double kMostStoredExponent = 1 << 19;

void append(std::vector<double>& triples, const Wide& value) {
  const int exponent = value == 0.0 ? 0 : value.exponent();
  const Wide mantissa = ldexp(value, -exponent);
  const auto hi = static_cast<double>(mantissa);
  triples.insert(triples.end(),
                 {hi, static_cast<double>(mantissa - hi), static_cast<double>(exponent)});
}

Wide triple(const std::vector<double>& triples, std::size_t index) {
  const double* parts = triples.data() + 3 * index;
  if (!all_finite(parts, 3) || std::abs(parts[2]) > kMostStoredExponent) {
    refuse("a stored sum is out of range");
  }
  return ldexp(Wide(parts[0]) + parts[1], static_cast<int>(parts[2]));
}

/// sum over i, j >= first of A_ij b_i b_j.
Wide quadratic_form(const WideMatrix& A, const WideVector& b, Eigen::Index first) {
  Wide sum;
  for (Eigen::Index j = first; j < b.size(); ++j) {
    Wide row;
    for (Eigen::Index i = first; i < j; ++i) row.add_product(A(i, j), b[i]);
    sum += (row + row + A(j, j) * b[j]) * b[j];
  }
  return sum;
}

}  // namespace

WideMatrix Summary::express(const NewtonBasis& other) const {
  return in_newton(other, basis, nodes.x);
}

Wide Summary::squares(const WideVector& b) const {
  return rss + quadratic_form(A, b - solution, 0);
}

Wide Summary::total_squares() const {
  Wide overlap;  // of the constant with the rest of the curve
  for (Eigen::Index j = 1; j < solution.size(); ++j) overlap.add_product(A(0, j), solution[j]);
  return rss + quadratic_form(A, solution, 1) - overlap * overlap / A(0, 0);
}

std::shared_ptr<const Polynomial> Summary::curve() const {
  std::vector<double> coef = to_doubles(solution);
  if (!all_finite(coef.data(), coef.size())) return nullptr;
  return std::make_shared<const Polynomial>(basis, std::move(coef), domain);
}

SummaryState to_state(const Summary& summary) {
  SummaryState state{summary.nodes.x, summary.nodes.w, summary.basis.scales, {}, {}, {},
                     summary.n,       summary.domain,  summary.weighting,    {}};
  for (Eigen::Index i = 0; i < summary.A.rows(); ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) append(state.A, summary.A(i, j));
    append(state.solution, summary.solution[i]);
  }
  append(state.rss, summary.rss);
  return state;
}

Summary from_state(const SummaryState& state, int degree) {
  const std::size_t size = state.nodes.size();
  if (size == 0 || size > static_cast<std::size_t>(degree) + 1 || state.weights.size() != size ||
      state.A.size() != 3 * size * (size + 1) / 2 || state.solution.size() != 3 * size ||
      state.rss.size() != 3 || state.n < static_cast<std::int64_t>(size)) {
    refuse("the sizes of the stored sums do not match ", size, " nodes at degree ", degree);
  }
  Summary summary{{state.nodes, std::vector<double>(size), state.weights},
                  {{state.nodes.begin(), state.nodes.end() - 1}, state.scales},
                  WideMatrix(size, size),
                  WideVector(size),
                  triple(state.rss, 0),
                  state.n,
                  state.domain,
                  state.weighting};
  check_basis(summary.basis);
  for (std::size_t i = 0, index = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j)
      summary.A(i, j) = summary.A(j, i) = triple(state.A, index++);
    summary.solution[i] = triple(state.solution, i);
  }
  const WideMatrix R = cholesky(summary.A);
  for (std::size_t i = 0; i < size; ++i) {
    if (!(R(i, i) > 0.0 && std::isfinite(state.nodes[i]) && state.weights[i] > 0.0 &&
          state.weights[i] < HUGE_VAL)) {
      refuse("the stored sums cannot have come from any data");
    }
  }
  return summary;
}

}  // namespace fastcurve::core
