// The data in order of x, as the search sees it, and the cost of a chain of knots on it.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "fastcurve/core/curve.hpp"
#include "models/segments/line.hpp"

namespace fastcurve::core::segments {

struct Knot {
  double x = 0.0;
  int cell = 0;  // the first that lies at or beyond x, and so belongs to the segment on the right

  friend bool operator==(const Knot& a, const Knot& b) { return a.x == b.x; }
};

/// Ascending, the ends of the data included.
using Knots = std::vector<Knot>;

struct Chain {
  Knots knots;
  double rss = HUGE_VAL;

  int segments() const { return static_cast<int>(knots.size()) - 1; }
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
  Line between(const Knot& a, const Knot& b) const { return range(a.cell, b.cell); }

  Knot first() const { return {domain_.lower, 0}; }
  Knot last() const { return {domain_.upper, size_}; }
  Knot on(int cell) const { return {x_[cell], cell}; }
  Knot knot(double x) const;
  /// The same knots, from another table of the same data.
  Knots placed(Knots knots) const;
  bool is_on_cell(const Knot& knot) const { return knot.cell < size_ && x_[knot.cell] == knot.x; }

  /// The nearest cell at which a segment from `a`, or to `b`, covers `points` distinct x. It is
  /// size(), or -1, if there is none.
  int earliest_after(const Knot& a, std::int64_t points) const;
  int latest_before(const Knot& b, std::int64_t points) const;

  /// Moves knots as little as it takes for each segment to cover `points` distinct x, which the
  /// data must allow.
  void make_room(Knots& knots, std::int64_t points) const;

  double rss(const Knots& knots) const;

 private:
  struct Known {
    int begin = 0;
    int end = 0;
    Line line;
  };

  mutable std::vector<Known> known_;  // hashed: a search asks for the same ranges again and again
  int size_;
  Interval domain_;
  double least_rss_ = 0.0;
  std::vector<double> x_;
  std::vector<std::int64_t> before_;  // the distinct x before each cell, and in all
  std::vector<Line> tree_;            // node i merges 2i and 2i + 1; the cells come last
};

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
