// The part of a fit that depends only on which rows count, their x and their weights, for a vector
// of series. `Fixed` is the number of terms, or 0 if that is known only at run time.
#pragma once

#include "models/lanes/kernels/lane_reader.hpp"
#include "models/lanes/polynomial_kernels.hpp"
#include "simd/kernels/precise_residual.hpp"

namespace fastcurve::simd {
namespace {

// Rounding moves the inverse of A, and so the standard errors, by about its condition times 1e-16.
constexpr double kMostLaneCondition = 2e4;
// Products and quotients of three numbers within these bounds neither overflow nor underflow.
constexpr double kLeastSafe = 1e-100;
constexpr double kMostSafe = 1e100;
// Under ridge, edf is a difference. It and n - edf keep their digits if they are this large.
constexpr double kLeastRidgeFreedom = 0.5;

FASTCURVE_INLINE auto is_safe(Vec v) { return (v > kLeastSafe) & (v < kMostSafe); }

/// 1 where the condition holds, else 0.
template <class Condition>
FASTCURVE_INLINE Vec flag(Condition condition) {
  return condition ? splat(1.0) : Vec{};
}

FASTCURVE_INLINE bool any(Vec flags) { return sum_lanes(flags) > 0.0; }

FASTCURVE_INLINE Vec power_of_two_below(Vec v) { return keep_bits(v, std::uint64_t{0x7FF} << 52U); }

template <int Fixed>
struct Design {
  static constexpr int kRoom = Fixed > 0 ? Fixed : kMostLaneTerms;

  int given_terms;
  double ridge;
  Vec* table;  // (rows, K): root(w) N_k(x), and zero for a row that does not count
  std::size_t rows;
  Vec count;
  Vec first_row;      // that counts
  Vec clean;          // flag: no value is bad
  Vec sound;          // flag: clean, well conditioned and within range
  Vec condition;      // of A, within a factor of K
  Vec magnification;  // of one rounding, in a sum of squares that A explains
  Vec weight;         // of all the rows
  Vec edf;
  Vec lower;
  Vec upper;
  Vec nodes[kRoom];
  Vec scales[kRoom];
  Vec F[kRoom][kRoom];  // upper triangular: F F^T is the inverse of A + ridge C^T C
  Vec C[kRoom][kRoom];  // upper triangular: column k is N_k in powers of x
  Vec spread[kRoom];    // the standard errors of the powers' coefficients, for unit noise
  Vec reach[kRoom];     // sum_k |C_jk|

  int terms() const { return Fixed > 0 ? Fixed : given_terms; }

  /// Finds the rows that count, and leaves their roots and x in the table's first two columns.
  template <bool Weighted>
  void survey(const LaneReader& x_reader, const LaneReader& y_reader, const LaneReader& roots,
              Vec lengths, bool omit_nan) {
    const int K = terms();
    const Vec infinity = splat(HUGE_VAL);
    Vec counted{};
    Vec present{};
    Vec largest{};
    Vec first{};
    Vec least = infinity;
    Vec most = -infinity;
    Vec row = splat(static_cast<double>(rows));
    for (std::size_t i = rows; i-- > 0;) {
      row -= 1.0;
      const Vec x = x_reader[i];
      const Vec y = y_reader[i];
      const Vec root = row < lengths ? (Weighted ? roots[i] : splat(1.0)) : Vec{};
      Vec size = max(magnitude(x), max(magnitude(y), Vec{}));
      if constexpr (Weighted) size = root < 0.0 ? infinity : max(root, size);
      largest = max(root != 0.0 ? size : Vec{}, largest);
      present += flag(root != 0.0);
      // NOLINTNEXTLINE(misc-redundant-expression): false for NaN
      const auto counts = (x == x) & (y == y) & (root > 0.0);
      counted += flag(counts);
      first = counts ? row : first;
      const Vec kept = counts ? x : splat(NAN);
      least = min(kept, least);
      most = max(kept, most);
      table[i * K] = counts ? root : Vec{};
      if (K > 1) table[i * K + 1] = counts ? x : Vec{};
    }
    count = counted;
    first_row = first;
    lower = least;
    upper = most;
    clean = flag(largest < infinity) * (omit_nan ? splat(1.0) : flag(counted == present));
  }

  /// After `survey`: spreads the nodes over each series' own range, and factors A.
  void complete(const double* unit_nodes, const LaneReader& x_reader) {
    const int K = terms();
    const Vec radius = (upper - lower) * 0.5;
    Vec owed = splat(1.0);  // N_k is of order one if the scales so far make up (2 / radius)^k
    for (int k = 0; k + 1 < K; ++k) {
      nodes[k] = lower + radius * (1.0 + unit_nodes[k]);
      owed *= 2.0 / radius;
      scales[k] = power_of_two_below(owed);
      owed /= scales[k];
    }
    factor();
    const Vec uneven = clean * flag(count >= K) * (1.0 - flag(condition < kMostLaneCondition));
    if (K == 1 || !any(uneven)) return;
    choose_leja_nodes(uneven, x_reader);
    factor();
  }

  /// For the flagged lanes, whose x is too uneven for nodes that ignore it: each node is the x at
  /// which the polynomial before it is largest.
  void choose_leja_nodes(Vec lanes, const LaneReader& x_reader) {
    const int K = terms();
    for (std::size_t i = 0; i < rows; ++i)
      table[i * K + 1] = table[i * K] != 0.0 ? x_reader[i] : Vec{};
    for (int k = 0; k < K; ++k) {
      Vec largest{};
      Vec node{};
      Vec squares{};
      for (std::size_t i = 0; i < rows; ++i) {
        const Vec x = table[i * K + 1];
        Vec N = table[i * K];
        for (int j = 0; j < k; ++j) N *= (x - nodes[j]) * (j + 1 < k ? scales[j] : splat(1.0));
        const Vec size = magnitude(N);
        node = ((size > largest) | ((size == largest) & (x < node))) ? x : node;
        largest = max(size, largest);
        squares += N * N;
      }
      const Vec scale = power_of_two_below(square_root(2.0 * weight / squares));
      if (k > 0) scales[k - 1] = lanes != 0.0 ? scale : scales[k - 1];
      if (k + 1 < K) nodes[k] = lanes != 0.0 ? node : nodes[k];
    }
  }

  /// Fills the table, whose second column holds x, and inverts A.
  void factor() {
    const int K = terms();
    Vec A[kRoom][kRoom];
    A[0][0] = Vec{};  // the compiler cannot tell that K >= 1
    for (int j = 0; j < K; ++j) {
      for (int k = j; k < K; ++k) A[j][k] = Vec{};
    }
    for (std::size_t i = 0; i < rows; ++i) {
      Vec N[kRoom];
      N[0] = table[i * K];
      const Vec x = table[i * K + (K > 1 ? 1 : 0)];
      for (int k = 1; k < K; ++k) {
        table[i * K + k] = N[k] = N[k - 1] * ((x - nodes[k - 1]) * scales[k - 1]);
      }
      for (int j = 0; j < K; ++j) {
        for (int k = j; k < K; ++k) A[j][k] += N[j] * N[k];
      }
    }
    weight = A[0][0];
    express_in_powers();
    Vec largest{};
    for (int j = 0; j < K; ++j) {
      for (int k = j; k < K; ++k) {
        F[j][k] = A[j][k];
        for (int i = 0; ridge > 0.0 && i <= j; ++i) F[j][k] += C[i][j] * C[i][k] * ridge;
      }
      largest = max(F[j][j], largest);
    }
    condition = largest * factor_and_invert();
    magnification = condition * square_root(count);
    sound = clean * flag((condition < kMostLaneCondition) & is_safe(largest));
    find_spread();
  }

  /// Replaces A = R^T R, held in F, by the inverse of R. Returns the trace of the inverse of A,
  /// which is NaN or infinite if A is singular.
  Vec factor_and_invert() {
    const int K = terms();
    for (int j = 0; j < K; ++j) {
      for (int k = j; k < K; ++k) {
        Vec sum = F[j][k];
        for (int i = 0; i < j; ++i) sum -= F[i][j] * F[i][k];
        F[j][k] = k == j ? 1.0 / square_root(sum) : sum * F[j][j];
      }
    }
    Vec trace{};
    for (int k = 0; k < K; ++k) {
      for (int j = 0; j < k; ++j) {
        Vec sum{};
        for (int i = j; i < k; ++i) sum -= F[j][i] * F[i][k];
        F[j][k] = sum * F[k][k];
      }
      for (int j = 0; j <= k; ++j) trace += F[j][k] * F[j][k];
    }
    return trace;
  }

  void express_in_powers() {
    const int K = terms();
    C[0][0] = splat(1.0);
    for (int k = 1; k < K; ++k) {
      for (int j = 0; j <= k; ++j) {
        const Vec raised = j > 0 ? C[j - 1][k - 1] : Vec{};
        const Vec shifted = j < k ? C[j][k - 1] * nodes[k - 1] : Vec{};
        C[j][k] = (raised - shifted) * scales[k - 1];
      }
    }
  }

  void find_spread() {
    const int K = terms();
    edf = splat(static_cast<double>(K));
    for (int j = 0; j < K; ++j) {
      Vec variance{};
      reach[j] = Vec{};
      for (int k = j; k < K; ++k) {
        Vec sum{};
        for (int i = j; i <= k; ++i) sum += C[j][i] * F[i][k];
        variance += sum * sum;
        reach[j] += magnitude(C[j][k]);
      }
      spread[j] = square_root(variance);
      sound *= flag(is_safe(spread[j]) & is_safe(C[j][j]));
      if (ridge > 0.0) edf -= variance * ridge;
    }
    if (ridge > 0.0) sound *= flag((edf > kLeastRidgeFreedom) & (count - edf > kLeastRidgeFreedom));
  }

  /// Writes one lane as BatchOutput::designs has it, and moves `free` on. Returns where it begins.
  const double* save(int l, double*& free) const {
    const int K = terms();
    double* const start = free;
    double* to = start;
    *to++ = lane(lower, l);
    *to++ = lane(upper, l);
    *to++ = lane(count, l);
    *to++ = lane(edf, l);
    for (int k = 0; k + 1 < K; ++k) *to++ = lane(nodes[k], l);
    for (int k = 0; k + 1 < K; ++k) *to++ = lane(scales[k], l);
    for (int k = 0; k < K; ++k) *to++ = lane(spread[k], l);
    for (int k = 0; k < K; ++k) {
      for (int j = 0; j <= k; ++j) *to++ = lane(F[j][k], l);
    }
    free = to;
    return start;
  }
};

}  // namespace
}  // namespace fastcurve::simd
