// The vector kernels of the noise. Plain structs only, as in simd/kernels.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/isa.hpp"

namespace fastcurve::simd {

inline constexpr int kMostScatterDegree = 3;

/// The sums are over u = x_scale x - origin and r = r_scale (y - fitted), with weights w_scale w.
struct ScatterTask {
  double x_scale;
  double origin;
  double r_scale;
  double w_scale;
  // A row's cell is (x - start) per_unit, clamped to [first, last] and rounded down, less `first`.
  double start;
  double per_unit;
  double first;
  double last;
  // From degree 1 to kMostScatterDegree, for tiles without weights, the curve in the unit of r is
  // coef[0] + u (coef[1] + (u - nodes[1]) (coef[2] + ...)). Degree 0 stands for given values.
  int degree;
  double nodes[kMostScatterDegree];
  double coef[kMostScatterDegree + 1];
};

/// A cell's record holds the sums of w u, w r, w r^2 and 1; then, from tiles with weights, those of
/// w, w^2, sqrt(w), sqrt(w) |r| and w |r|, and padding.
inline constexpr std::size_t kPlainRecord = 4;
inline constexpr std::size_t kWeightedRecord = 12;

/// A cell of evenly spaced points on the axis along which the noise forgets.
struct TrackCell {
  double count;
  double step;  // from each of its points to the next
  double gap;   // from the last point of the cell before to its first
};

/// The rates of forgetting that are tried at once, and the shares of independent noise for each.
inline constexpr int kRungs = 24;
inline constexpr int kShares = 4;
/// A cell's mean residual, and the values of the constant and the slope.
inline constexpr int kLadderColumns = 3;

/// Cell means with the covariance K = white diag(spread) + wander C, where C is that of an
/// Ornstein-Uhlenbeck process of variance 1.
struct LadderTask {
  const TrackCell* cells;
  const double* spread;   // (n)
  const double* columns;  // (n, kLadderColumns)
  std::size_t n;
  double rates[kRungs];
  double white[kShares];
  double wander[kShares][kRungs];
};

struct LadderSums {
  double log_determinant[kShares][kRungs];
  double gram[6][kShares][kRungs];  // columns^T K^-1 columns: the lower half, row by row
};

struct NoiseKernels {
  /// Every row of the tile must count. `fitted` is read unless the task has a polynomial. `cells`,
  /// unless null, overrules the task's. Returns whether no row lay beyond `first` or `last`.
  bool (*scatter)(const Tile&, const double* fitted, const std::uint32_t* cells, const ScatterTask&,
                  double* records);

  void (*climb_ladder)(const LadderTask&, LadderSums&);

  /// out += L columns, both (n, width), where L + L^T is the sum of amounts[k] C(rates[k]).
  /// `scratch` holds width kMaxLanes doubles.
  void (*half_covariance)(const TrackCell* cells, std::size_t n, const double* rates,
                          const double* amounts, const double* columns, std::size_t width,
                          double* out, double* scratch);
};

FASTCURVE_DECLARE_FOR_EACH_ISA(NoiseKernels, noise_kernels);

}  // namespace fastcurve::simd
