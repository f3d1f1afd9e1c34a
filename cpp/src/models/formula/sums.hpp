// The solver's inner loops, compiled once for each instruction set.
#pragma once

#include <cstddef>

#include "formula/interpreter.hpp"

namespace fastcurve::formula {

/// Tiles hold 1 to kTile rows, and are padded to whole vectors.
struct SumKernels {
  /// residual = y - fitted, and weight = w_scale w. Their padding is 0.
  void (*residuals)(const simd::Tile& rows, const double* fitted, double w_scale, double* residual,
                    double* weight);

  /// Adds sum weight columns[i] columns[j] to gram[j + i count], for j <= i.
  void (*products)(const double* const* columns, int count, const double* weight, std::size_t n,
                   double* gram);

  /// to = from sqrt(weight). Returns its largest magnitude, or infinity if any entry is not finite.
  double (*weigh)(const double* from, const double* weight, std::size_t n, double* to);

  /// Householder reflections that take `count` tiles, which they destroy, into the upper triangle
  /// r[i + j count]. Tile j is first multiplied by scales[j].
  void (*reflect)(double* tiles, const double* scales, int count, std::size_t n, double* r);
};

FASTCURVE_DECLARE_FOR_EACH_ISA(SumKernels, sum_kernels);

}  // namespace fastcurve::formula
