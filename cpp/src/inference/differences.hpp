// Differences of block means, which cancel a smooth curve, and their trimmed variance.
#pragma once

#include <cstddef>
#include <vector>

namespace fastcurve::core {

// Third differences of single points overlap, so that this many are worth one independent value.
inline constexpr double kDifferenceOverlap = 2.31;
// Trimming leaves this share of the degrees of freedom.
inline constexpr double kTrimmedEfficiency = 0.85;

/// Means of equally many neighbouring places, and their variances for noise of variance 1.
struct BlockMeans {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> spread;
  std::vector<std::size_t> starts;  // of the runs, and the end of the last

  /// Joins each block with the one `apart` further on, and keeps every `step`th.
  BlockMeans joined(std::size_t apart, std::size_t step) const;
  /// Starts a new run at each lone step that is far larger than most. Steps count as at least
  /// those of noise of the variance `least`.
  void cut_at_jumps(double least);
};

struct Differences {
  std::vector<double> squares;  // each over its variance
  std::vector<double> spread;   // that variance
};

/// Third divided differences of blocks that lie `apart` from each other in one run.
Differences third_differences(const BlockMeans& blocks, std::size_t apart);

double mean_of(const std::vector<double>& values);

/// The variance of the normal part of n >= 1 values, from their squares; at least `least`.
double trimmed_variance(const double* squares, std::size_t n, double least);

}  // namespace fastcurve::core
