// The vector kernels' interface. Only plain structs belong here: kernels.isa.cpp includes this file
// once for each instruction set, and the linker would merge any inline function across them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fastcurve::simd {

inline constexpr int kMaxLanes = 8;
inline constexpr int kMaxTerms = 101;  // kMaxDegree + 1

/// Plain residuals are rounded by 1e-16 of y. Below this share of y's sum of squares, that shows in
/// the eleventh digit of rss.
inline constexpr double kLeastResidualShare = 1e-9;

/// Contiguous rows. A row counts if its weight is non-zero and, under `omit_nan`, it holds no NaN.
struct Tile {
  const double* x;
  const double* y;
  const double* w;  // null: all ones
  std::size_t n;
  bool omit_nan;
};

/// What a kernel saw of the rows that count. NaN and infinity among them show in its sums instead.
struct Extent {
  double lower;  // of x
  double upper;
  double count;
  bool suspect;  // a negative weight, or perhaps an infinity in a row left out for its NaN
};

/// sum coef[k] N_k(x), with N_{k+1} = N_k (x - nodes[k]) scales[k] and power-of-two scales.
struct NewtonForm {
  int degree;
  const double* nodes;   // (degree)
  const double* scales;  // (degree)
  const double* coef;    // (degree + 1)
};

/// Pieces of degree 1, as in core::Pieces.
struct Lines {
  std::size_t count;
  const double* breaks;   // (count - 1)
  const double* origins;  // (count)
  const double* coef;     // (count, 2)
  double scale;
};

/// The sums are over r = y_scale y - pilot(x), with weights w_scale w. A tile without weights
/// needs w_scale = 1.
struct SumsTask {
  NewtonForm pilot;
  double y_scale;
  double w_scale;
  double inside;  // an x within the data, which stands in for the x of rows that do not count
  // chebyshev_sums: t = t_slope N_1(x) + t_offset
  double t_slope;
  double t_offset;
  // newton_sums, weighted: at the nodes and at `inside`, residuals up to this share of the pilot's
  // terms count as zero
  double snap;
  bool precise;  // newton_sums: r keeps its digits however much smaller than y it is
};

struct Counts {
  std::size_t less;
  std::size_t greater;
};

struct ResidualTask {
  double level;
  double y_scale;
  double w_scale;
  double inside;  // as in SumsTask
};

/// newton_sums writes this many rows of its columns at a time, and multiplies them in square
/// blocks.
inline constexpr std::size_t kNewtonTileRows = 128;
inline constexpr int kGramBlock = 3;

struct CellKernels;  // cell_kernels.hpp

struct Kernels {
  const char* name;

  const CellKernels* cells;

  /// Adds to `sums`, for M >= 1 the pilot's degree: sum w T_i(t) T_j(t) at index i + j, for j = i
  /// and j = i + 1 (2M + 1); sum w r T_j(t) (M + 1); sum w r^2 (1).
  void (*chebyshev_sums)(const Tile&, const SumsTask&, double* sums, Extent&);

  /// Adds to `sums` the weighted Gram matrix of [N_0 .. N_M, r]: its lower half, row by row.
  /// `scratch` holds (M + 1 + kGramBlock) (kNewtonTileRows + kMaxLanes (M + 1 + kGramBlock)) +
  /// kMaxLanes doubles.
  void (*newton_sums)(const Tile&, const SumsTask&, double* sums, Extent&, double* scratch);

  /// size[i] *= gain |x[i] - node| scale. Returns the first index of the largest result.
  std::size_t (*leja_step)(const double* x, double* size, std::size_t n, double node, double scale,
                           double gain);

  /// out[i] = form(x[i]). Returns whether all results are finite.
  bool (*evaluate_newton)(const NewtonForm&, const double* x, std::size_t n, double* out);

  /// out[i] = gain times the Taylor coefficient of this order at x[i], for steps of `step` in x.
  void (*evaluate_taylor)(const NewtonForm&, int order, double step, double gain, const double* x,
                          std::size_t n, double* out);

  /// out[i] = lines(x[i]). Returns whether all results are finite. Every x is compared with every
  /// break, which beats a lookup for up to `most_lines`.
  bool (*evaluate_lines)(const Lines&, const double* x, std::size_t n, double* out);
  std::size_t most_lines;

  /// Adds sum w, sum w d, sum w d^2 and sum w r^2 to `sums`, for d = (y - level) y_scale and
  /// r = (y - fitted) y_scale. `fitted` has a value for each row of the tile.
  void (*residual_sums)(const Tile&, const double* fitted, const ResidualTask&, double* sums,
                        Extent&);

  /// Whether every x[i] is in [lower, upper), which NaN is not.
  bool (*all_within)(const double* x, std::size_t n, double lower, double upper);

  /// slot[i] = (x[i] - start) per_unit, clamped to [0, last] and rounded down; 0 for NaN.
  void (*find_slots)(const double* x, std::size_t n, double start, double per_unit, double last,
                     std::uint32_t* slot);

  Counts (*count_around)(const double* values, std::size_t n, double pivot);

  /// Whether x never decreases and x and y are finite.
  bool (*ascending_and_finite)(const double* x, const double* y, std::size_t n);
};

/// The widest kernels that this CPU runs and FASTCURVE_SIMD allows.
const Kernels& kernels();

extern const Kernels baseline;
extern const Kernels avx2;
extern const Kernels avx512;

}  // namespace fastcurve::simd
