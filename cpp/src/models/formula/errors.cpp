#include "models/formula/errors.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scaling.hpp"

namespace fastcurve::formula {
namespace {

// A dependent column is made of those with a larger share in it than rounding could give.
constexpr double kLeastShare = 1e-7;

using Marks = std::array<bool, std::tuple_size_v<Numbers>>;

Marks dependent_columns(const Triangle& t) {
  const int count = t.columns - 1;
  Marks dependent{};
  bool is_regular = true;
  for (int k = 0; k < count; ++k) is_regular = is_regular && std::abs(t(k, k)) > kDependent;
  Numbers unused{};
  if (!is_regular)
    BoundedSolver().solve_free(t, count, count, nullptr, dependent.data(), unused.data());
  return dependent;
}

/// Columns whose outer products add up to the inverse of R^T R among the independent columns:
/// (count, rank).
std::vector<double> inverse_factor(const Triangle& t, const Marks& dependent) {
  const int count = t.columns - 1;
  std::vector<double> basis;  // R times the result, which is orthonormal
  std::vector<double> result;
  basis.reserve(count * count);
  result.reserve(count * count);
  for (int k = 0; k < count; ++k) {
    if (dependent[k]) continue;
    const std::size_t own = basis.size();
    basis.insert(basis.end(), &t.r[k * t.columns], &t.r[k * t.columns] + count);
    result.resize(own + count);
    result[own + k] = 1.0;
    for (std::size_t at = 0; at <= own; at += count) {  // Gram-Schmidt
      double share = 0.0;
      for (int i = 0; i <= k; ++i) share += basis[at + i] * basis[own + i];
      for (std::vector<double>* matrix : {&basis, &result}) {
        double* const column = matrix->data() + own;
        const double scale = at == own ? 1.0 / std::sqrt(share) : 0.0;
        for (int i = 0; i <= k; ++i)
          column[i] = at == own ? column[i] * scale : column[i] - share * (*matrix)[at + i];
      }
    }
  }
  return result;
}

}  // namespace

void drop_idle_columns(const Problem& problem, const Sample& sample, const Candidate& minimum,
                       Jacobian& jacobian, Triangle& t) {
  const double noise = minimum.misfit / std::sqrt(static_cast<double>(sample.n));
  const double nothing = std::max(1e-6 * noise, 100.0 * core::kEpsilon * sample.y_norm);
  for (int k = problem.linear_count; k < problem.free_count(); ++k) {
    const int j = problem.order[k];
    if (t.norm[k] == 0.0 || std::abs(minimum.values[j]) * t.norm[k] >= nothing) continue;
    // A parameter that merely happens to be near 0 keeps its slope over so small a change in y.
    Numbers moved = minimum.values;
    moved[j] += 10.0 * nothing / t.norm[k];
    Triangle there;
    if (jacobian.reduce(sample, moved.data(), k + 1, 1.0, there) &&
        std::abs(there.norm[k] / t.norm[k] - 1.0) < 1e-4) {
      continue;
    }
    t.norm[k] = 0.0;
    for (int i = 0; i <= k; ++i) t(i, k) = 0.0;
  }
}

int rank_of(const Triangle& t) {
  const Marks dependent = dependent_columns(t);
  return static_cast<int>(std::count(dependent.begin(), dependent.begin() + t.columns - 1, false));
}

bool is_degenerate(const Problem& problem, const Sample& sample, const Candidate& minimum,
                   const Triangle& t) {
  if (rank_of(t) < problem.free_count()) return true;
  double largest = -1.0;  // of the terms that hold nonlinear parameters
  for (int k = 0; k < problem.linear_count; ++k) {
    const int j = problem.order[k];
    if (!problem.is_offset(j)) largest = std::max(largest, std::abs(minimum.values[j]) * t.norm[k]);
  }
  const double noise = minimum.misfit / std::sqrt(static_cast<double>(sample.n));
  return (largest >= 0.0 && largest <= 0.5 * noise) || largest > 100.0 * sample.y_norm;
}

core::Uncertainty uncertainty_of(const core::FormulaCurve& curve, const Problem& problem,
                                 const Triangle& t, double root_scale, double noise) {
  const int free = problem.free_count();
  const int count = problem.count;
  const Marks dependent = dependent_columns(t);
  const std::vector<double> factor = inverse_factor(t, dependent);
  const std::vector<double> values = curve.values();

  core::Uncertainty result{{}, std::vector<double>(count), std::vector<double>(count * count)};
  result.components.reserve(free);
  const std::size_t rank = free > 0 ? factor.size() / free : 0;
  result.loadings.resize(count * rank);
  std::vector<double> direction(values.size());
  Numbers squares{};
  for (std::size_t at = 0; at < factor.size(); at += free) {
    for (int k = 0; k < free; ++k) {
      direction[problem.order[k]] = dependent[k] ? 0.0 : factor[at + k] * (root_scale / t.norm[k]);
      squares[k] += factor[at + k] * factor[at + k];
      result.loadings[problem.order[k] * rank + at / free] = factor[at + k];
    }
    result.components.push_back(
        std::make_shared<core::FormulaCurve>(curve.formula(), values, curve.domain(), direction));
    for (const int i : problem.order) {
      for (const int j : problem.order) {
        result.covariance[i * count + j] += (noise * direction[i]) * (noise * direction[j]);
      }
    }
  }

  Marks undetermined = dependent;
  for (int k = 0; k < free; ++k) {
    if (!dependent[k]) continue;
    Marks held = dependent;
    Numbers shares{};
    BoundedSolver().solve_free(t, free, k, nullptr, held.data(), shares.data());
    for (int i = 0; i < free; ++i)
      undetermined[i] = undetermined[i] || std::abs(shares[i]) > kLeastShare;
  }
  for (int k = 0; k < free; ++k) {
    const int j = problem.order[k];
    result.standard_errors[j] =
        undetermined[k] ? HUGE_VAL : std::sqrt(squares[k]) * (noise * root_scale / t.norm[k]);
    if (!undetermined[k]) continue;
    for (const int i : problem.order) {
      result.covariance[i * count + j] = result.covariance[j * count + i] = i == j ? HUGE_VAL : NAN;
    }
  }
  return result;
}

}  // namespace fastcurve::formula
