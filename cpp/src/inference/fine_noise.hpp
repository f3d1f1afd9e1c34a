// The noise as the finest scales of the data show it, before any curve is fitted: for the choices
// in which the curve is free, and residuals cannot tell noise from signal.
#pragma once

#include <memory>

#include "fastcurve/core/curve.hpp"
#include "fastcurve/core/options.hpp"
#include "linalg/wide.hpp"
#include "rows/survey.hpp"

namespace fastcurve::core {

/// How the noise at one x follows that at its neighbours, with lengths in distinct x.
struct Memory {
  enum class Kind { none, fading, moving_average };
  Kind kind = Kind::none;
  double length = 0.0;  // over which it fades to 1 / e, or of the average
  double share = 1.0;   // of the variance; the rest is independent

  /// The variance of a mean of this many neighbours, over that of independent ones.
  double inflation(double count) const;
};

struct FineNoise {
  /// Whether there were rows enough to read it. If not, `variance` is 0 and the rest is plain.
  bool known = false;
  /// What w r^2 would average about the true curve, in the data's own units. Jumps, peaks and wild
  /// points are trimmed off, and so are heavy tails. At least a rounded y's step^2 / 12.
  Wide variance;
  /// The same with nothing trimmed.
  Wide untrimmed;
  /// If the tails are spikes of noise all along x, the square of a large one over `untrimmed`; or
  /// 0.
  double spike = 0.0;
  /// What the rounding of y alone gives; 0 if y lies on no grid.
  Wide least;
  /// The degrees of freedom behind `variance`.
  double freedom = 0.0;
  /// Whether the two finest scales, or replicates, agree on it. If not, signal may reach down to
  /// the finest scale, and `variance` is only an upper bound.
  bool confirmed = false;
  /// The standard deviation along x over its root mean square, flat beyond the data; null if even.
  std::shared_ptr<const Curve> level;

  Memory memory;
  /// By how much it beats independent noise, in units of chi-squared: just above 0 if only barely.
  double evidence = 0.0;
  /// A memory that is too doubtful to smooth by, but that errors should allow for.
  Memory suspected;
  double rows_per_x = 1.0;
  /// The part of `inflation` that holds at any scale: from identical rows, from noise that the rows
  /// at one x share, and from weights that do not describe the noise.
  double excess = 1.0;
  bool ignores_weights = false;
  /// The share of the rows that are not mere copies of another.
  double original_share = 1.0;

  /// Of the noise at neighbouring x; exactly 0 if none was found.
  double correlation() const { return memory.inflation(2.0) - 1.0; }
  /// The variance of a weighted mean of this many neighbouring rows, over variance / sum w. A
  /// degree of freedom that spans so many lowers the rss of pure noise by variance * inflation.
  double inflation(double rows) const { return excess * memory.inflation(rows / rows_per_x); }
  bool is_textbook() const { return memory.kind == Memory::Kind::none && excess == 1.0 && !level; }
};

/// From rows in any order, of which it reads at most some thousands closely. `independent` gives a
/// variance and nothing else, and `automatic` under sigma only checks the weights. Throws for a bad
/// value.
FineNoise read_noise(const Rows& rows, const Survey& found, NoiseMode mode);
inline FineNoise read_noise(const Rows& rows, NoiseMode mode) {
  return read_noise(rows, survey(rows), mode);
}

}  // namespace fastcurve::core
