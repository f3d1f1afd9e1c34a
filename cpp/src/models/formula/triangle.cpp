#include "models/formula/triangle.hpp"

#include <algorithm>
#include <cmath>

namespace fastcurve::formula {
namespace {

using Flags = std::array<bool, std::tuple_size_v<Numbers>>;

/// Fails for a dependent column.
bool substitute_back(const Triangle& t, int count, double* u) {
  for (int j = count - 1; j >= 0; --j) {
    if (!(std::abs(t(j, j)) > kDependent)) return false;
    const double inverse = 1.0 / t(j, j);
    double sum = t(j, t.columns - 1);
    for (int k = count - 1; k > j; --k) sum -= t(j, k) * u[k];
    u[j] = sum * inverse;
  }
  return true;
}

/// Row i of R u.
double reached(const Triangle& t, int count, const double* u, int i) {
  double sum = 0.0;
  for (int j = i; j < count; ++j) sum += t(i, j) * u[j];
  return sum;
}

}  // namespace

bool Triangle::factor_products(double least) {
  Triangle& t = *this;
  Numbers scale;
  for (int j = 0; j < columns; ++j) {
    if (!(t(j, j) > 1e-250 && t(j, j) < 1e250)) return false;
    norm[j] = std::sqrt(t(j, j));
    scale[j] = 1.0 / norm[j];
  }
  // As U^T D U, so that no root lies on the chain of dependent operations.
  for (int j = 0; j + 1 < columns; ++j) {
    if (!(t(j, j) * scale[j] * scale[j] > least)) return false;
    const double inverse = 1.0 / t(j, j);
    for (int i = j + 1; i < columns; ++i) {
      const double share = t(j, i) * inverse;
      for (int k = i; k < columns; ++k) t(i, k) -= share * t(j, k);
    }
    const double root = std::sqrt(inverse);
    for (int k = j; k < columns; ++k) t(j, k) *= root * scale[k];
  }
  r.back() = std::sqrt(std::max(r.back(), 0.0)) * scale[columns - 1];
  return true;
}

Gain BoundedSolver::solve(const Triangle& t, int count, const double* damping, const double* lower,
                          const double* upper, double* u) {
  bool solved = damping == nullptr && substitute_back(t, count, u);
  for (int j = 0; solved && lower != nullptr && j < count; ++j) {
    solved = u[j] >= lower[j] && u[j] <= upper[j];
  }
  if (!solved) solve_within(t, count, damping, lower, upper, u);
  Gain gain{0.0, 0.0};
  for (int i = 0; i < t.columns; ++i) {
    const double z = t(i, t.columns - 1);
    const double part = i >= count ? 0.0 : solved ? z : reached(t, count, u, i);
    gain.removed += part * (2.0 * z - part);
    gain.left += (z - part) * (z - part);
  }
  gain.removed = std::max(gain.removed, 0.0);
  return gain;
}

bool BoundedSolver::solve_free(const Triangle& t, int count, int target, const double* damping,
                               bool* held, double* u) {
  const int rows = damping != nullptr ? 2 * count : count;
  work_.assign(rows * (count + 1), 0.0);
  const auto column = [&](int j) { return work_.data() + j * rows; };
  double* const b = column(count);
  std::copy_n(&t.r[target * t.columns], count, b);
  for (int j = 0; j < count; ++j) {
    for (int i = 0; i <= j; ++i) column(j)[i] = t(i, j);
    for (int i = 0; held[j] && i <= j; ++i) b[i] -= t(i, j) * u[j];
    if (damping != nullptr) column(j)[count + j] = damping[j];
  }

  int rank = 0;
  bool independent = true;
  for (int j = 0; j < count; ++j) {
    if (held[j]) continue;
    double* const v = column(j);
    const int end = damping != nullptr ? count + j + 1 : j + 1;
    double below = 0.0;
    for (int i = rank + 1; i < end; ++i) below += v[i] * v[i];
    const double length = std::copysign(std::sqrt(v[rank] * v[rank] + below), v[rank]);
    if (!(std::abs(length) > kDependent)) {
      held[j] = true;
      independent = false;
      for (int i = 0; i < rank; ++i) b[i] -= v[i] * u[j];
      continue;
    }
    if (below > 0.0) {
      v[rank] += length;
      const double gain = 1.0 / (length * v[rank]);
      for (int k = j + 1; k <= count; ++k) {
        double* const other = column(k);
        double share = 0.0;
        for (int i = rank; i < end; ++i) share += v[i] * other[i];
        for (int i = rank; i < end; ++i) other[i] -= gain * share * v[i];
      }
      v[rank] = -length;
    }
    ++rank;
  }
  for (int j = count - 1; j >= 0; --j) {
    if (held[j]) continue;
    --rank;
    u[j] = b[rank] / column(j)[rank];
    for (int i = 0; i < rank; ++i) b[i] -= column(j)[i] * u[j];
  }
  return independent;
}

// Stark and Parker's active set: go towards the free solution until a bound is met, and release a
// variable whose gradient points inwards.
void BoundedSolver::solve_within(const Triangle& t, int count, const double* damping,
                                 const double* lower, const double* upper, double* u) {
  std::fill_n(u, count, 0.0);
  Flags at_bound{};
  for (int round = 0; round < 4 * count; ++round) {
    Numbers goal;
    std::copy_n(u, count, goal.begin());
    Flags held = at_bound;
    solve_free(t, count, t.columns - 1, damping, held.data(), goal.data());

    double share = 1.0;
    int blocker = -1;
    for (int j = 0; lower != nullptr && j < count; ++j) {
      const double allowed = std::clamp(goal[j], lower[j], upper[j]);
      if (allowed == goal[j] || !((allowed - u[j]) / (goal[j] - u[j]) <= share)) continue;
      share = (allowed - u[j]) / (goal[j] - u[j]);
      blocker = j;
    }
    for (int j = 0; j < count; ++j) {
      u[j] = j == blocker ? goal[j] : u[j] + share * (goal[j] - u[j]);
      if (lower != nullptr) u[j] = std::clamp(u[j], lower[j], upper[j]);
    }
    if (blocker >= 0) {
      at_bound[blocker] = true;
      continue;
    }

    int freed = -1;
    double strongest = 0.0;
    for (int j = 0; lower != nullptr && j < count; ++j) {
      if (!at_bound[j]) continue;
      double pull = damping != nullptr ? -damping[j] * damping[j] * u[j] : 0.0;
      for (int i = 0; i <= j; ++i)
        pull += t(i, j) * (t(i, t.columns - 1) - reached(t, count, u, i));
      if (u[j] == upper[j]) pull = -pull;
      if (pull > strongest) {
        strongest = pull;
        freed = j;
      }
    }
    if (freed < 0) return;
    at_bound[freed] = false;
  }
}

}  // namespace fastcurve::formula
