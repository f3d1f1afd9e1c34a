// The tests by which noise="auto" leaves the textbook's errors, as running sums over the residuals
// e = sqrt(w) r in order of x. `Number` is double, or a vector with one series in each lane. Each
// test gives its evidence as a multiple of what it takes, so it finds something above 1. Together
// they do so on about 1 in 500 series of independent, even noise.
#pragma once

namespace fastcurve::simd {
namespace {

/// Fewer rows than this are not tested.
constexpr int kLeastTestedRows = 24;
/// Up to this many rows are tested one by one, and more in cells.
constexpr int kMostSingleRows = 4096;
/// The square of a normal score that is exceeded once in 1,500 times.
constexpr double kClearScore = 10.3;

template <class Number>
Number larger_evidence(Number a, Number b) {
  return a > b ? a : b;
}

/// Whether a residual follows the one before, the last few, or the last few dozen. Each sum of
/// products is divided by its own root sum of squares, so tails and a changing level do not matter.
template <class Number>
struct CorrelationTest {
  static constexpr int kMemories = 3;
  Number past[kMemories] = {};
  Number products[kMemories] = {};
  Number squares[kMemories] = {};

  void add(Number e) {
    for (int k = 0; k < kMemories; ++k) {
      const Number product = e * past[k];
      products[k] += product;
      squares[k] += product * product;
    }
    past[0] = e;
    past[1] = past[1] * 0.8 + e;
    past[2] = past[2] * 0.97 + e;
  }

  Number evidence() const {
    Number most{};
    for (int k = 0; k < kMemories; ++k) {
      const Number score = products[k] * products[k] / (squares[k] * kClearScore);
      most = products[k] > 0.0 ? larger_evidence(score, most) : most;
    }
    return most;
  }
};

/// Whether |e| follows a line or a quartic in the rank: Glejser's test, against the scatter that
/// |e| itself has, so that heavy tails do not pass for a change.
template <class Number>
struct LevelTest {
  static constexpr int kTerms = 5;
  Number moments[kTerms] = {};

  /// Ranks run from 0.5 to n - 0.5.
  void add(Number size, Number rank) {
    for (Number& moment : moments) {
      moment += size;
      size *= rank;
    }
  }

  /// `variance` is that of one |e|.
  Number evidence(Number n, Number variance) const {
    constexpr double kClearTrend = 12.5;
    constexpr double kClearQuartic = 21.5;
    const Number step = 1.0 / n;
    const Number m0 = moments[0];
    const Number m1 = moments[1] * step;
    const Number m2 = moments[2] * step * step;
    const Number m3 = moments[3] * step * step * step;
    const Number m4 = moments[4] * step * step * step * step;
    // Legendre's polynomials on [0, 1].
    const Number p1 = 2.0 * m1 - m0;
    const Number p2 = 6.0 * (m2 - m1) + m0;
    const Number p3 = 20.0 * m3 - 30.0 * m2 + 12.0 * m1 - m0;
    const Number p4 = 70.0 * m4 - 140.0 * m3 + 90.0 * m2 - 20.0 * m1 + m0;
    const Number trend = 3.0 * p1 * p1;
    const Number all = trend + 5.0 * p2 * p2 + 7.0 * p3 * p3 + 9.0 * p4 * p4;
    // Sizes that hardly differ, as in a pattern of +1 and -1, are even.
    const Number least = 0.1 * m0 * m0 * step * step;
    return larger_evidence(trend / kClearTrend, all / kClearQuartic) * step /
           larger_evidence(variance, least);
  }
};

/// The sums of |e|, e^2, sqrt(w), w and sqrt(w) |e|.
template <class Number>
struct SizeSums {
  Number sizes{};
  Number squares{};
  Number roots{};
  Number weights{};
  Number products{};

  Number variance(Number n) const { return (squares - sizes * sizes / n) / n; }

  /// Whether |e| grows with sqrt(w): clearly, and at least half as fast as it would if the weights
  /// said nothing of the noise.
  Number weight_evidence(Number n) const {
    constexpr double kClearSlope = 16.0;
    const Number covariance = products - roots * sizes / n;
    const Number spread = weights - roots * roots / n;
    const Number score = covariance * covariance / (spread * variance(n) * kClearSlope);
    const Number steep = 2.0 * covariance * roots > spread * sizes ? score : Number{};
    return spread > 1e-6 * weights ? steep : Number{};
  }
};

/// All three tests, for one row at each x.
template <class Number>
struct NoiseGate {
  CorrelationTest<Number> correlation;
  LevelTest<Number> level;
  SizeSums<Number> sums;
  Number n{};

  /// e may be in any unit in which e^4 is within range.
  void add(Number e) {
    correlation.add(e);
    level.add(e < 0.0 ? -e : e, n + 0.5);
    sums.squares += e * e;
    n += 1.0;
  }
  void add(Number e, Number root_weight) {
    add(e);
    sums.roots += root_weight;
    sums.weights += root_weight * root_weight;
    sums.products += root_weight * (e < 0.0 ? -e : e);
  }

  /// The errors are the textbook's unless this is above 1.
  Number evidence() const {
    SizeSums<Number> all = sums;
    all.sizes = level.moments[0];
    return larger_evidence(level.evidence(n, all.variance(n)),
                           larger_evidence(all.weight_evidence(n), correlation.evidence()));
  }
};

}  // namespace
}  // namespace fastcurve::simd
