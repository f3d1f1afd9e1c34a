// The kernels that fit many short series, one to a vector lane, and evaluate their curves. Only
// plain structs belong here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/kernels.hpp"

namespace fastcurve::simd {

/// Beyond degree 20, evenly spaced x is too ill conditioned for nodes that ignore the data.
inline constexpr int kMostLaneTerms = 21;

/// Who fitted a series.
enum Route : std::uint8_t {
  kNoFit,         // nobody: it has too few points
  kSharedDesign,  // the kernel, with the x and weights that all series have
  kOwnDesign,     // the kernel, with rows of its own
  kHard,          // the general solver, as the kernel cannot vouch for its own answer
};

/// Entry (row, series) is data[row * row_step + series * series_step].
struct Panel {
  const double* data;
  std::ptrdiff_t row_step;
  std::ptrdiff_t series_step;
  const float* floats;  // stands in for `data` unless it is null
};

/// Whether x and the weights are the same for every series of the batch.
enum Sharing : std::uint8_t {
  kNothingShared,
  kNewDesign,
  kKeptDesign,  // the scratch is as the previous task left it
};

struct BatchTask {
  int terms;                 // K = degree + 1
  const double* unit_nodes;  // (K - 1): Newton nodes that suit [-1, 1]
  double ridge;
  bool omit_nan;
  bool known_noise;  // errors do not rest on the residuals
  Sharing sharing;

  std::size_t series;
  std::size_t rows;
  const double* lengths;  // (series): rows beyond these do not count; null if all do
  Panel x;
  Panel y;
  Panel root;  // of the weights, negative for a bad one; data is null for all ones
};

/// Series s of a task goes to row first + s * step of each array. core::Batch gives the shapes,
/// and says which may be null.
struct BatchOutput {
  std::size_t first;
  std::size_t step;
  double* coef;
  double* standard_errors;
  double* rss;
  std::int64_t* n;
  std::uint8_t* route;
  /// A row: the Newton coefficients (K), and the sum of squares about the mean.
  double* curves;
  /// A row: the domain (2), nodes (K - 1), scales (K - 1), and column by column the upper triangle
  /// of F, where F F^T is the inverse of A + ridge C^T C.
  double* designs;
  double* shared_design;  // one such row
  std::size_t design_size;
};

struct BatchKernels {
  /// In doubles.
  std::size_t (*scratch_size)(int terms, std::size_t rows);

  /// Writes n and the route of each series, and the rest for those that it fits. Returns true only
  /// if the shared design fitted all.
  bool (*fit)(const BatchTask&, const BatchOutput&, double* scratch);

  /// out: (count, n), as from `evaluate_newton` for forms of one degree, or NaN where coef is null.
  /// Returns false if it cannot vouch for that, as for a high degree or an overflow.
  bool (*evaluate)(const NewtonForm* forms, std::size_t count, const double* x, std::size_t n,
                   double* out);
};

}  // namespace fastcurve::simd
