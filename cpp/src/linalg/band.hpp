// Banded least squares by Givens rotations without square roots (Gentleman's form). Unlike the
// normal equations, rotations keep a light equation intact beside a heavy one.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

namespace fastcurve::core {

inline constexpr int kMostWidth = 6;
using BandRow = std::array<double, kMostWidth>;
using BandBlock = std::array<BandRow, kMostWidth>;

/// The term weight (sum_k a[k] c[first + k] - target)^2, for some `first`.
struct Equation {
  double weight = 0.0;
  BandRow a{};
  double target = 0.0;
};

/// A sum of such terms, reduced to `leftover` plus one equation for each unknown j, which starts at
/// j with a[0] = 1. Its weight is zero if nothing determines that unknown.
class Band {
 public:
  Band() = default;
  Band(std::size_t size, int width);

  std::size_t size() const { return size_; }
  int width() const { return width_; }

  double weight(std::size_t j) const { return values[j * stride()]; }
  double target(std::size_t j) const { return values[j * stride() + width_]; }
  double& target(std::size_t j) { return values[j * stride() + width_]; }
  const double* row(std::size_t j) const { return values.data() + j * stride(); }
  double* row(std::size_t j) { return values.data() + j * stride(); }
  Equation equation(std::size_t j) const {
    Equation result{weight(j), {1.0}, target(j)};
    for (int k = 1; k < kMostWidth; ++k) result.a[k] = k < width_ ? row(j)[k] : 0.0;
    return result;
  }
  void set(std::size_t j, const Equation& equation) {
    row(j)[0] = equation.weight;
    for (int k = 1; k < width_; ++k) row(j)[k] = equation.a[k];
    target(j) = equation.target;
  }

  /// No earlier equation that shares an unknown with this one may reach further than first + width.
  /// Returns what it adds to `leftover`.
  double add(std::size_t first, const Equation& equation);
  /// This, without its leftover, plus `factor` times equations of which the j-th starts at j.
  Band plus(const std::vector<Equation>& equations, double factor) const;

  /// The minimiser, with zero for what is undetermined, and width - 1 more zeros.
  std::vector<double> solve() const;
  /// The sum of all terms at c, which is padded as by `solve`.
  double sum_at(const std::vector<double>& c) const;
  /// Of the normal equations.
  double diagonal(std::size_t j) const;
  std::size_t rank() const;
  /// Of the normal equations.
  double log_determinant() const;

  /// The diagonal of the hat matrix, for terms of this sum of which the j-th starts at j.
  std::vector<double> leverages(const std::vector<Equation>& equations) const;
  std::vector<double> leverages(const Band& part) const;

  /// Calls visit(j, F) for j from last to first, where F F^T is the block of the inverse of the
  /// normal equations that starts at (j, j). F is upper triangular. Needs full rank.
  void covariance_factors(const std::function<void(std::size_t, const BandBlock&)>& visit) const;

  std::vector<double> values;  // (size + width - 1, width + 1): weight, a[1 ..], target
  double leftover = 0.0;

 private:
  std::size_t stride() const { return static_cast<std::size_t>(width_) + 1; }

  std::size_t size_ = 0;
  int width_ = 1;
};

}  // namespace fastcurve::core
