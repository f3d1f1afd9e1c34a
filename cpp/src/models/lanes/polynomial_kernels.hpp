// The kernels that fit many short series, one to a vector lane, and evaluate their curves. Only
// plain structs belong here.
#pragma once

#include "models/lanes/panel.hpp"

namespace fastcurve::simd {

/// A design grows with the square of this, and beyond it outweighs the series that it serves.
inline constexpr int kMostLaneTerms = 21;

/// Whether x and the weights are the same for every series of the batch.
enum Sharing : std::uint8_t {
  kNothingShared,
  kNewDesign,
  kKeptDesign,  // the scratch is as the previous task left it
};

struct BatchTask : Panels {
  int terms;                 // K = degree + 1
  const double* unit_nodes;  // (K - 1): Newton nodes that suit [-1, 1]
  double ridge;
  bool omit_nan;
  NoiseCheck noise;
  const std::size_t* order;  // (rows): by ascending x, if all series share x; else null
  bool rising;               // all series share an x that strictly ascends
  Sharing sharing;
};

/// Series s of a task goes to row first + s * step of each array.
struct BatchOutput {
  std::size_t first;
  std::size_t step;
  core::Verdict* verdicts;
  double* coef;  // a row: ascending powers (K)
  /// A row: the Newton coefficients (K), rss, and the sum of squares about the mean. That of an
  /// undetermined series begins with its n.
  double* curves;
  /// Each points to the domain (2), n, edf, nodes (K - 1), scales (K - 1), the standard errors for
  /// unit noise (K), and column by column the upper triangle of F, where F F^T is the inverse of
  /// A + ridge C^T C.
  const double** designs;
  double* free;  // where new designs go; the kernel moves it on
};

struct PolynomialKernels {
  /// In doubles.
  std::size_t (*scratch_size)(int terms, std::size_t rows);

  void (*fit)(const BatchTask&, BatchOutput&, double* scratch);

  /// out: (count, n), as from `evaluate_newton` for forms of one degree, or NaN where coef is null.
  /// Returns false if it cannot vouch for that, as for a high degree or an overflow.
  bool (*evaluate)(const NewtonForm* forms, std::size_t count, const double* x, std::size_t n,
                   double* out);
};

FASTCURVE_DECLARE_FOR_EACH_ISA(PolynomialKernels, polynomial_kernels);

}  // namespace fastcurve::simd
