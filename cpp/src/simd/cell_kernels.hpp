// The kernels behind the cell sums. Plain structs only, as in kernels.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/kernels.hpp"

namespace fastcurve::simd {

inline constexpr int kMostCellDegree = 5;
/// The most rows in one call of a summing kernel: short enough that a run of sorted x usually lies
/// in one cell.
inline constexpr std::size_t kCellRun = 256;

/// A cell's local variable is u = (x - origin) scale.
struct CellAxis {
  double origin;
  double scale;
};

/// The sums are over r = y_scale y - level - pilot, with weights w_scale w. A tile without weights
/// needs w_scale = 1.
struct CellTask {
  const CellAxis* axes;  // (cells)
  double* records;       // (cells, stride)
  double y_scale;
  double level;
  double w_scale;
};

/// The kernels of one degree d. A cell's record holds sum w u^k from 0 on, sum w r u^k from
/// `products` on, sum w r^2 at `squares`, then the count and, from tiles with weights, sum w^2; the
/// rest is padding. Every row of a tile must count, and `pilot`, unless null, has a value for each.
struct CellSummer {
  int products;
  int squares;
  int stride;
  void (*scatter)(const Tile&, const double* pilot, const std::uint32_t* cells, const CellTask&);
  void (*one_cell)(const Tile&, const double* pilot, std::size_t cell, const CellTask&);
};

struct CellKernels {
  CellSummer of_degree[kMostCellDegree];  // from degree 1 on

  /// Widens [lower, upper] to hold n values, none of them NaN.
  void (*widen)(const double* values, std::size_t n, double& lower, double& upper);
};

}  // namespace fastcurve::simd
