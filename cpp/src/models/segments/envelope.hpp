// The cost of the best flat levels so far, as a function of the last level (functional pruning).
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "fastcurve/core/curve.hpp"
#include "models/segments/line.hpp"

namespace fastcurve::core::segments {

/// On these points, the level v costs rss + weight (v - mean)^2.
struct Run {
  double weight = 0.0;
  double mean = 0.0;
  double rss = 0.0;
};

/// `b` must have weight.
inline Run operator+(const Run& a, const Run& b) {
  const double weight = a.weight + b.weight;
  const double share = b.weight / weight;
  const double miss = b.mean - a.mean;
  const double mean =
      a.weight < kFarLighter * b.weight ? b.mean - a.weight / weight * miss : a.mean + share * miss;
  return {weight, mean, a.rss + b.rss + a.weight * share * miss * miss};
}

/// The lower envelope of one parabola for each place at which the last level may have started.
/// Later points add the same to all, so one that is nowhere the lowest can be dropped for good.
class Envelope {
 public:
  struct Best {
    double cost = HUGE_VAL;
    std::size_t start = 0;
  };

  /// Every level lies within this range.
  explicit Envelope(Interval levels) : levels_(levels) {}

  /// A new level may start here, at this cost for all before it.
  void offer(std::size_t start, double cost);
  /// Adds points to the last level.
  Best add(const Run& points);
  /// What adding them would give.
  Best best_with(const Run& points) const;

 private:
  struct Piece {
    double upper;  // it is the lowest from the `upper` of the piece before up to here
    Run run;       // its rss includes the cost of all before `start`
    std::size_t start;
  };

  Interval levels_;
  std::size_t count_ = 0;
  std::vector<Piece> pieces_;  // with room beyond the count
  std::vector<Piece> spare_;
};

}  // namespace fastcurve::core::segments
