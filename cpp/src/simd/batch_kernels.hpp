// The kernel that fits many short series, one to a vector lane. Only plain structs belong here.
#pragma once

#include <cstddef>
#include <cstdint>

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

struct BatchTask {
  int terms;                 // K = degree + 1
  const double* unit_nodes;  // (K - 1): Newton nodes that suit [-1, 1]
  double ridge;
  bool omit_nan;
  bool known_noise;  // errors do not rest on the residuals
  bool shared;       // x and root are the same for every series of the batch

  std::size_t series;
  std::size_t rows;
  const double* lengths;  // (series): rows beyond these do not count; null if all do
  Panel x;
  Panel y;
  Panel root;  // of the weights, negative for a bad one; data is null for all ones
};

/// Series s of a task goes to row first + s * step of each array. core::Batch gives the shapes.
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
};

struct BatchKernels {
  /// Writes n and the route of each series, and the rest for those that it fits. `scratch` holds
  /// kMaxLanes (rows (2 K + 1) + 1) doubles.
  void (*fit)(const BatchTask&, const BatchOutput&, double* scratch);
};

}  // namespace fastcurve::simd
