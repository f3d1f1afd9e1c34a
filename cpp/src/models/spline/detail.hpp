// How fine the data's detail is along x. Neighbouring cells are joined for as long as one
// polynomial fits them within the noise: a pruned regression tree.
#pragma once

#include <vector>

#include "models/spline/scatter.hpp"

namespace fastcurve::core {

/// Knots to the length over which one polynomial serves. No round number, so that evenly spaced x
/// never sit on a threshold.
inline constexpr double kKnotsPerLength = 4.137;

/// No simple fraction is near it, so a cut at this share misses the rows of any even grid.
inline constexpr double kGoldenShare = 0.3819660112501051;

struct Detail {
  /// (cells): over what length in x one polynomial serves. It changes gradually.
  std::vector<double> length;
  /// (cells): the rows to a coefficient of that polynomial.
  std::vector<double> rows;
  /// Whether those lengths differ much.
  bool is_uneven = false;
  /// (cells): whether the cell itself may hide finer detail.
  std::vector<char> unresolved;
  /// The x at which a jump starts, and that at which it has ended.
  std::vector<Interval> jumps;
  /// Those that no smooth curve would explain.
  std::vector<Interval> clear_jumps;
};

Detail find_detail(const CellData& data, const Scatter& scatter);

}  // namespace fastcurve::core
