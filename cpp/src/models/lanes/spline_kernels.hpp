// The kernel that fits one spline design to many y, one to a vector lane. Only plain structs belong
// here.
#pragma once

#include "models/lanes/panel.hpp"

namespace fastcurve::simd {

/// All that depends on x and the weights, for n rows that count, by ascending x, and m B-splines.
struct SplineDesign {
  std::size_t rows;           // n
  std::size_t size;           // m
  int width;                  // W = degree + 1
  const std::size_t* places;  // (n): where each row is in y
  const std::size_t* cells;   // (n): the first B-spline that reaches it
  const double* values;       // (n, W): of that one and the next ones
  const double* roots;        // (n): of the weights
  /// (m, W): 1 / D_j and the entries of U right of its unit diagonal, where U^T D U is B^T W B plus
  /// the penalty.
  const double* factor;
  /// The coefficients are right to this share of the largest change in y.
  double accuracy;
  NoiseCheck noise;
};

struct SplineKernels {
  /// Series s of the panel goes to row first + s * step of `verdicts` and of `results`. A row of
  /// those: the coefficients less a level (m), the level, rss, and the sum of squares about the
  /// mean. scratch: kMaxLanes (n + m + W + 1) doubles.
  void (*fit)(const SplineDesign&, const Panel& y, std::size_t series, std::size_t first,
              std::size_t step, core::Verdict* verdicts, double* results, double* scratch);
};

FASTCURVE_DECLARE_FOR_EACH_ISA(SplineKernels, spline_kernels);

}  // namespace fastcurve::simd
