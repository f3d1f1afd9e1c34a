// Many independent polynomial fits in one call. Each series gets what CurveFitting would give it.
#pragma once

#include <cstdint>
#include <vector>

#include "fastcurve/core/data.hpp"
#include "fastcurve/core/polynomial_fit.hpp"

namespace fastcurve::core {

/// Series on a grid, all of one length, in C order.
struct SeriesGrid {
  /// How far a column moves from one series to the next along a dimension, in bytes. A column that
  /// all series share has zeros.
  struct Dimension {
    std::size_t size = 1;
    std::ptrdiff_t x = 0;
    std::ptrdiff_t y = 0;
    std::ptrdiff_t w = 0;
    std::ptrdiff_t mask = 0;
  };

  Data first;  // the series at index (0, 0, ...)
  std::vector<Dimension> dimensions;

  std::size_t size() const;
};

/// The rows of each label that occurs, in their original order.
struct Groups {
  /// Rows whose label is not among the `range` integers from `least` up belong to no group. Time
  /// and memory grow with n + range.
  Groups(const std::int64_t* row_labels, std::size_t n, std::int64_t least, std::size_t range);

  std::size_t size() const { return labels.size(); }

  std::size_t rows;
  std::vector<std::int64_t> labels;      // ascending
  std::vector<std::size_t> starts;       // (size() + 1): where each group begins in `order`
  std::unique_ptr<std::size_t[]> order;  // null if the rows are in order already
};

/// The results for S series, K = degree + 1, in plain arrays that the caller owns. A series with
/// too few distinct x has route 0, its n, and NaN. If `curves` is null, only coef, rss and route
/// are written, and the member functions may not be called.
struct Batch {
  int degree = 0;
  double ridge = 0.0;
  Weighting weighting = Weighting::none;
  std::size_t size = 0;  // S

  double* coef = nullptr;             // (S, K): ascending powers
  double* standard_errors = nullptr;  // (S, K)
  double* rss = nullptr;              // (S)
  std::int64_t* n = nullptr;          // (S)
  std::uint8_t* route = nullptr;      // (S): which solver fitted the series

  // What the member functions need besides.
  double* curves = nullptr;      // (S, K + 1)
  double* designs = nullptr;     // (S + 1, design_size(degree))
  const double* hard = nullptr;  // what fit_batch returned
  std::size_t hard_size = 0;

  /// The kernel for short series goes up to this degree. Beyond it there are no designs.
  static constexpr int kMostDesignDegree = 20;
  static std::size_t design_size(int degree) {
    return degree > kMostDesignDegree ? 0 : (degree + 1) * (degree + 6) / 2;
  }
  /// Whether this row of `designs` is in use. The others are never written or read.
  bool uses_design(std::size_t row) const;

  /// Throws std::invalid_argument if the series has no fit.
  PolynomialFit fit(std::size_t series) const;

  /// out: (S, count), every curve at every x. NaN for a series without a fit.
  void evaluate(const double* x, std::size_t count, double* out) const;

  /// forms: (S, 3, K), each curve's Newton coefficients, nodes and scales, the last two padded with
  /// a zero. NaN for a series without a fit.
  void newton_forms(double* forms) const;
};

/// Fills the arrays of `batch`, and returns the numbers for its `hard`. A bad value in any series
/// throws std::invalid_argument.
std::vector<double> fit_batch(const SeriesGrid& grid, const Batch& batch);
std::vector<double> fit_batch(const Data& data, const Groups& groups, const Batch& batch);

/// out: (count, n), the values at x of curves that Batch::newton_forms wrote.
void evaluate_forms(const double* forms, std::size_t count, int degree, const double* x,
                    std::size_t n, double* out);

}  // namespace fastcurve::core
