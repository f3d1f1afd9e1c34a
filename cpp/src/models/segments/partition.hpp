// The exact least-squares partition of a series into flat levels.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "models/segments/envelope.hpp"

namespace fastcurve::core::segments {

/// Of term(i), in several sums at once, whose additions can overlap.
template <class Term>
double sum_over(std::size_t begin, std::size_t end, const Term& term) {
  std::array<double, 4> sums{};
  for (; begin + sums.size() <= end; begin += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += term(begin + lane);
  }
  for (; begin < end; ++begin) sums[0] += term(begin);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// A y and a weight for each distinct x, in order. It owns nothing.
struct Series {
  const double* y;
  const double* w;  // null for all ones
  std::size_t size;

  Run operator[](std::size_t i) const { return {w != nullptr ? w[i] : 1.0, y[i], 0.0}; }
  /// Of at least one point.
  Run range(std::size_t begin, std::size_t end) const;
  /// The same without its RSS.
  Run mean(std::size_t begin, std::size_t end) const;
};

/// The first point of each level, and the end of the last.
using Starts = std::vector<std::size_t>;

class Partitions {
 public:
  /// Each level is to hold `min_points` points. An RSS of `rss_floor` is as good as none.
  Partitions(const Series& series, std::size_t min_points, double rss_floor);

  /// The least RSS plus `price` for each level, and so also the least RSS for its count.
  Starts at_price(double price) const;
  /// The least RSS for this count, for which the series must have room.
  Starts with_count(std::size_t count) const;
  /// The same for a count that is no more than this, and as near as some price makes it.
  Starts with_at_most(std::size_t count) const;

 private:
  struct Block {
    Run run;
    double gain;  // of the best single jump within it
  };
  /// A partition that is best at a price at which one with more than some count is as good.
  struct Bracket {
    Starts fewer;
    double fewer_rss;
    double price;
  };

  double rss_of(const Starts& starts) const;
  Starts on_blocks(double price) const;
  Bracket bracket(std::size_t count) const;

  Series series_;
  std::size_t min_points_;
  double rss_floor_;
  Interval levels_;
  std::size_t block_size_;
  std::vector<Block> blocks_;
};

}  // namespace fastcurve::core::segments
