// The data in order of x, as the search sees it, and the cost of a chain of knots on it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "fastcurve/core/curve.hpp"
#include "models/segments/line.hpp"

namespace fastcurve::core::segments {

struct Knot {
  double x = 0.0;
  int cell = 0;  // the first that lies at or beyond x, and so belongs to the segment on the right

  bool jumps = false;  // the lines on its two sides need not meet

  friend bool operator==(const Knot& a, const Knot& b) { return a.x == b.x && a.jumps == b.jumps; }
};

/// Ascending, the ends of the data included.
using Knots = std::vector<Knot>;

struct Chain {
  Knots knots;
  double rss = HUGE_VAL;

  int segments() const { return static_cast<int>(knots.size()) - 1; }
};

/// What a chain pays for being less plain. While a table has prices, every `rss` of a chain on it
/// includes them.
struct Prices {
  double jump = HUGE_VAL;  // more than a bend
  /// Of a parameter that rests on single points. A segment pays it for each distinct x by which it
  /// falls short of `ample_points`, but no price buys a short one on a lone outlier.
  double point = 0.0;
  std::int64_t ample_points = 0;
  /// The factor on both prices at an x, if the noise is uneven.
  std::function<double(double)> level;
  /// The curve may not leave this range of y between two cells.
  Interval swing{-HUGE_VAL, HUGE_VAL};
};

/// A cell is the rows at one x or, in large data, a run of x that is taken to lie at its mean.
class Table {
 public:
  /// `distinct` has for each cell a lower bound on its distinct x, or is empty for all ones.
  Table(std::vector<Line> cells, const std::vector<std::int64_t>& distinct, Interval domain);

  int size() const { return size_; }
  std::int64_t distinct() const { return before_.back(); }
  /// The RSS within the cells, which no chain can go below.
  double least_rss() const { return least_rss_; }
  const Line& operator[](int cell) const { return tree_[size_ + cell]; }

  /// The cells [begin, end), in logarithmic time. Not for several threads at once.
  Line range(int begin, int end) const;
  /// The points of a segment, with its price.
  Line between(const Knot& a, const Knot& b) const {
    Line line = range(a.cell, b.cell);
    line.rss += short_price(a.cell, end_of(b));
    return line;
  }
  /// What the chain up to a knot, whose last line this is, means to the segment beyond.
  Line across(const Line& line, const Knot& knot) const {
    if (!knot.jumps) return line.seen_from(knot.x);
    return {0.0, knot.x, 0.0, 0.0, 0.0, line.rss + jump_price(knot.cell)};
  }

  const Prices& prices() const { return prices_; }
  void charge(Prices prices);
  /// The variance of the noise there, over its mean.
  double level(int cell) const {
    return levels_.empty() ? 1.0 : levels_[std::min(cell, size_ - 1)];
  }
  bool allows_jumps() const { return prices_.jump < HUGE_VAL; }
  double jump_price(int cell) const { return prices_.jump * level(cell); }
  /// Of a segment that covers the cells [begin, end).
  double short_price(int begin, int end) const {
    const std::int64_t missing = prices_.ample_points - (before_[end] - before_[begin]);
    return missing > 0 ? price_of_missing(missing, begin, end) : 0.0;
  }
  bool swings(double y) const { return y < prices_.swing.lower || y > prices_.swing.upper; }
  /// Whether the noise is even, with no lone outliers.
  bool is_even() const { return levels_.empty() && outliers_.empty(); }
  /// The same cells and prices, with weights that make it so.
  Table evened() const;

  Knot first() const { return {domain_.lower, 0}; }
  Knot last() const { return {domain_.upper, size_}; }
  Knot on(int cell) const { return {x_[cell], cell}; }
  /// Midway between this cell and the one before.
  Knot jump_to(int cell) const;
  Knot knot(double x) const;
  /// The same knots, from another table of the same data.
  Knots placed(Knots knots) const;
  bool is_on_cell(const Knot& knot) const {
    return knot.cell < size_ && x_[knot.cell] == knot.x && !knot.jumps;
  }
  /// Whether the cells beside each knot are single x.
  bool is_exact_at(const Knots& knots) const;
  /// The end of the cells that a segment up to this knot covers.
  int end_of(const Knot& knot) const { return knot.cell + (is_on_cell(knot) ? 1 : 0); }
  /// Makes each knot a jump or a bend, whichever costs less, and leaves it where it is.
  void choose_kinds(Knots& knots) const;

  /// The nearest cell at which a segment from `a`, or to `b`, covers `points` distinct x. It is
  /// size(), or -1, if there is none.
  int earliest_after(const Knot& a, std::int64_t points) const;
  int latest_before(const Knot& b, std::int64_t points) const;

  /// Moves knots as little as it takes for each segment to cover `points` distinct x, which the
  /// data must allow. Jumps go to the middle of their gaps.
  void make_room(Knots& knots, std::int64_t points) const;

  double rss(const Knots& knots) const;
  double unpriced_rss(const Knots& knots) const;

 private:
  struct Known {
    int begin = 0;
    int end = 0;
    Line line;
  };

  double price_of_missing(std::int64_t missing, int begin, int end) const;
  double outlyingness(int cell) const;

  mutable std::vector<Known> known_;  // hashed: a search asks for the same ranges again and again
  int size_;
  Interval domain_;
  double least_rss_ = 0.0;
  Prices prices_;
  std::vector<int> outliers_;   // the cells that are lone ones, ascending
  double total_ = 0.0;          // the RSS of a flat line, which no chain exceeds
  std::vector<double> levels_;  // of each cell, if the noise is uneven
  std::vector<double> x_;
  std::vector<std::int64_t> before_;  // the distinct x before each cell, and in all
  std::vector<Line> tree_;            // node i merges 2i and 2i + 1; the cells come last
};

/// The first knot between two cells at which the curve leaves these limits, or 0.
int first_swing(const Table& table, const Knots& knots, Interval limits);

/// Each segment's own points, and what the rest of the chain means to it.
struct Sides {
  std::vector<Line> own;    // (k)
  std::vector<Line> left;   // (k + 1): everything left of each knot, seen from it
  std::vector<Line> right;  // (k + 1)

  Sides(const Table& table, const Knots& knots);

  double rss() const { return left.back().rss; }
  /// The fitted line of a segment.
  Line line(int segment) const { return left[segment] + own[segment] + right[segment + 1]; }
};

}  // namespace fastcurve::core::segments
