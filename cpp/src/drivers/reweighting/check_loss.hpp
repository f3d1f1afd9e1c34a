// The passes over the rows that minimise the check loss, rho(r) = r (share - [r < 0]), with its
// corner rounded over |r| < width scale(x). Its slope is then
// psi(r) = share - 1/2 + clamp(r / (width scale), -1, 1) / 2.
#pragma once

#include <cstddef>

#include "simd/isa.hpp"

namespace fastcurve::simd {

/// Arrays of one length.
struct CheckRows {
  const double* y;
  const double* root_w;  // null for ones
  const double* scale;
  double* curve;
  /// The psi for which `curve` is the minimiser: sum w psi b(x) is the gradient of the penalty.
  double* slope;
  double* move;      // the values of the next solve, and then their distance from `curve`
  double* response;  // of the next solve, and then its `slope`
  double* weight;    // of the next solve
};

struct CheckLoss {
  double share;
  double width;
  double unit;       // of y: the factor on the loss, which makes the working weights pure numbers
  double root_unit;  // the factor on root_w
  /// Rows off the corner keep this share of the curvature of a parabola that lies above the loss.
  double damping;
};

/// The shares of a step at which the objective's derivative is found.
inline constexpr int kStepShares = 6;
inline constexpr double kStepShare[kStepShares] = {0.0, 1.0 / 64, 1.0 / 16, 0.25, 0.5, 1.0};

/// Over the loss's unit.
struct CheckStep {
  double derivative[kStepShares];
  double gap;  // what rounding the corner may cost after the whole step: the duality gap
};

struct CheckKernels {
  /// Writes the problem with the weights w / s and the response curve + share s psi, where s is
  /// sparsity times scale. At rest, `slope` stands for psi.
  void (*scoring_rows)(const CheckRows&, const CheckLoss&, double sparsity, double share,
                       bool at_rest, std::size_t begin, std::size_t end);
  /// Takes this share of the last step, and writes the least-squares problem of the next.
  void (*newton_rows)(const CheckRows&, const CheckLoss&, double taken, std::size_t begin,
                      std::size_t end);
  /// Turns the solution of either into a step.
  CheckStep (*examine)(const CheckRows&, const CheckLoss&, std::size_t begin, std::size_t end);
};

FASTCURVE_DECLARE_FOR_EACH_ISA(CheckKernels, check_kernels);

}  // namespace fastcurve::simd
