// A piecewise polynomial: the curve of every spline and segment fit.
#pragma once

#include <vector>

#include "fastcurve/core/cell_index.hpp"
#include "fastcurve/core/polynomial.hpp"

namespace fastcurve::core {

/// Piece p holds on [breaks[p - 1], breaks[p]), the first and last without end, and equals
/// sum_k coef[p (degree + 1) + k] ((x - origins[p]) scale)^k.
struct Pieces {
  int degree = 0;
  std::vector<double> breaks;   // (P - 1), strictly ascending
  std::vector<double> origins;  // (P)
  std::vector<double> coef;     // (P, degree + 1)
  double scale = 1.0;           // a power of two near 1 / (the range of x): keeps coef in range
};

/// Straight lines through at least two vertices, continued beyond the ends.
Pieces join_vertices(const std::vector<double>& knots, const std::vector<double>& values);

/// The slope of each of those lines, and its value at x = 0. Infinite only if it is out of range.
std::vector<double> slopes_of(const std::vector<double>& knots, const std::vector<double>& values);
std::vector<double> intercepts_of(const std::vector<double>& knots,
                                  const std::vector<double>& values);

class PiecewisePolynomial final : public Curve {
 public:
  static constexpr int kMostDegree = 5;

  PiecewisePolynomial(Pieces pieces, Interval domain);

  const Pieces& pieces() const { return pieces_; }

  std::vector<double> turning_points(Interval within) const override;
  double rounding_error(double x) const override;

 private:
  bool evaluate_quickly(const double* x, std::size_t n, double* out) const override;
  double evaluate_without_overflow(double x) const override;
  std::shared_ptr<const Curve> differentiate(int order) const override;
  double integrate(double a, double b) const override;
  bool is_piecewise_straight() const override { return pieces_.degree == 1; }

  Polynomial piece(std::size_t index) const;
  /// The part of `range` that a piece covers.
  Interval overlap(std::size_t index, Interval range) const;
  bool is_plainly_monotone(std::size_t index, Interval range) const;

  Pieces pieces_;
  CellIndex index_;
  double size_ = 0.0;  // the largest |value| at an origin or an end of the domain
};

}  // namespace fastcurve::core
