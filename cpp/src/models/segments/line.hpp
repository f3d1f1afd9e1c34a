// The least-squares line through some points, in a form that merges without cancellation.
#pragma once

namespace fastcurve::core::segments {

/// A smaller spread counts as none, as its inverse might overflow.
inline constexpr double kLeastSpread = 1e-300;

/// Points lighter than others by this factor must not round their centre.
inline constexpr double kFarLighter = 0x1p-16;

/// On these points, the line with value v at `x` and slope s has the residual sum of squares
/// rss + weight (v - y)^2 + spread (s - slope)^2.
struct Line {
  double weight = 0.0;
  double x = 0.0;  // the weighted means
  double y = 0.0;
  double spread = 0.0;  // sum w (x_i - x)^2: exactly 0 for a single distinct x
  double slope = 0.0;
  double rss = 0.0;

  double operator()(double at) const { return y + slope * (at - x); }

  /// The sum of squares of y about its mean.
  double total() const { return rss + spread * slope * slope; }

  /// Of the value at `at`, for unit noise. Infinite where the points say nothing.
  double variance(double at) const {
    return 1.0 / weight + (at == x ? 0.0 : (at - x) * (at - x) / spread);
  }

  /// Adds a point at `x`, where all the others lie too: a short cut for operator+.
  void add_tie(double value, double its_weight) {
    const double total = weight + its_weight;
    const double share = its_weight / total;
    const double miss = value - y;
    rss += weight * share * miss * miss;
    y = weight < kFarLighter * its_weight ? value - weight / total * miss : y + share * miss;
    weight = total;
  }

  /// All that these points mean to a line that joins theirs at `at`: one weighted point there.
  Line seen_from(double at) const { return {1.0 / variance(at), at, (*this)(at), 0.0, 0.0, rss}; }
};

/// The line through the points of both. Its slope is a weighted mean of three: those of a and b,
/// and that between their centres. Their scatter is what the residual gains.
inline Line operator+(const Line& a, const Line& b) {
  const double rss = a.rss + b.rss;
  if (a.weight == 0.0) return {b.weight, b.x, b.y, b.spread, b.slope, rss};
  const double weight = a.weight + b.weight;
  const double share = b.weight / weight;
  const double link = a.weight * share;
  const double dx = b.x - a.x;
  const double dy = b.y - a.y;
  const double spread = a.spread + b.spread + link * dx * dx;
  double x = a.x + share * dx;
  double y = a.y + share * dy;
  if (a.weight < kFarLighter * b.weight) {
    x = b.x - a.weight / weight * dx;
    y = b.y - a.weight / weight * dy;
  }
  if (spread < kLeastSpread) return {weight, x, y, 0.0, 0.0, rss + link * dy * dy};
  const double inverse = 1.0 / spread;
  const double of_a = a.spread * inverse;
  const double of_b = b.spread * inverse;
  const double miss_a = dy - a.slope * dx;
  const double miss_b = dy - b.slope * dx;
  const double turn = a.slope - b.slope;
  return {weight,
          x,
          y,
          spread,
          of_a * a.slope + of_b * b.slope + link * dx * inverse * dy,
          rss + of_a * b.spread * turn * turn +
              link * (of_a * miss_a * miss_a + of_b * miss_b * miss_b)};
}

/// Whether merging the line with a point at the centre of `other` surely adds more than `room` to
/// the residual sum of squares. Far quicker than the merge, as it does not divide.
inline bool costs_more(const Line& line, const Line& other, double room) {
  const double miss = other.y - line(other.x);
  const double dx = other.x - line.x;
  const double firmness = line.weight * line.spread;
  return miss * firmness * miss * other.weight >
         room * (firmness + other.weight * (line.spread + line.weight * dx * dx));
}

/// The least residual sum of squares of the two lines if they must meet at `at`.
inline double joined_rss(const Line& left, const Line& right, double at) {
  const double step = left(at) - right(at);
  return left.rss + right.rss + step * step / (left.variance(at) + right.variance(at));
}

/// Where a jump between two neighbouring x lies: midway, or on the upper if no double is between.
inline double jump_between(double below, double above) {
  const double middle = below / 2 + above / 2;
  return middle > below ? middle : above;
}

/// Where the lines cross, worked out from a nearby x. Not finite if they are parallel.
inline double crossing(const Line& left, const Line& right, double nearby) {
  return nearby + (left(nearby) - right(nearby)) / (right.slope - left.slope);
}

}  // namespace fastcurve::core::segments
