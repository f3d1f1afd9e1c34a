// Wide: about 32 digits and no practical limit on the exponent. The small solves use it where a
// double would cancel or overflow, as in moving epoch seconds to powers of x.
#pragma once

#include <cmath>

#include "linalg/scaling.hpp"

namespace fastcurve::core {

/// A sum that keeps its rounding errors in `lo`.
struct CompensatedSum {
  double hi = 0.0;
  double lo = 0.0;

  void add(double value) {
    const double sum = hi + value;
    const double part = sum - hi;
    lo += (hi - (sum - part)) + (value - part);
    hi = sum;
  }
  void add(const CompensatedSum& other) {
    add(other.hi);
    lo += other.lo;
  }
};

/// (hi + lo) 2^(256 block), with |hi| in [2^-128, 2^128) unless zero. Values of ordinary size have
/// block 0 and cost what a double-double costs.
class Wide {
 public:
  Wide() = default;
  Wide(double value) : Wide(value, 0.0, 0) {}
  explicit Wide(const CompensatedSum& sum) : Wide(Wide(sum.hi) + sum.lo) {}

  /// Rounded; infinite or zero beyond a double's range.
  explicit operator double() const { return block_ == 0 ? hi_ : std::ldexp(hi_, kBits * block_); }

  /// floor(log2 |value|) of a non-zero value.
  int exponent() const { return exponent_of(hi_) + kBits * block_; }

  /// Times 2^exponent, exactly.
  friend Wide ldexp(const Wide& a, int exponent) {
    const double factor = power_of_two(exponent % kBits);
    return {a.hi_ * factor, a.lo_ * factor, a.block_ + exponent / kBits};
  }

  friend Wide operator-(Wide a) {
    a.hi_ = -a.hi_;
    a.lo_ = -a.lo_;
    return a;
  }

  friend Wide operator+(const Wide& a, const Wide& b) {
    if (a.block_ != b.block_) return add_unaligned(a, b);
    CompensatedSum sum{a.hi_, a.lo_};
    sum.add({b.hi_, b.lo_});
    return renormalised(sum.hi, sum.lo, a.block_);
  }

  friend Wide operator*(const Wide& a, const Wide& b) {
    const double product = a.hi_ * b.hi_;
    const double error = product_error(a.hi_, b.hi_, product) + (a.hi_ * b.lo_ + a.lo_ * b.hi_);
    return renormalised(product, error, a.block_ + b.block_);
  }

  friend Wide operator/(const Wide& a, const Wide& b) {
    const double quotient = a.hi_ / b.hi_;
    const double product = quotient * b.hi_;
    const double rest =
        (a.hi_ - product) - product_error(quotient, b.hi_, product) + a.lo_ - quotient * b.lo_;
    return renormalised(quotient, rest / b.hi_, a.block_ - b.block_);
  }

  friend Wide sqrt(const Wide& a) {
    if (a.hi_ == 0.0) return a;
    const int half = a.exponent() / 2;
    const Wide square = ldexp(a, -2 * half);
    const Wide root = std::sqrt(square.hi_);
    return ldexp(root + (square - root * root).hi_ / (2.0 * root.hi_), half);
  }

  friend Wide operator-(const Wide& a, const Wide& b) { return a + -b; }
  friend Wide abs(const Wide& a) { return a.hi_ < 0.0 ? -a : a; }
  /// += a b. The inner step of every small solve, so it skips zeros and normalises only once.
  void add_product(const Wide& a, const Wide& b) {
    const double product = a.hi_ * b.hi_;
    if (product == 0.0) return;
    if (a.block_ + b.block_ != block_) {
      *this += a * b;
      return;
    }
    CompensatedSum sum{hi_, lo_};
    sum.add({product, product_error(a.hi_, b.hi_, product) + (a.hi_ * b.lo_ + a.lo_ * b.hi_)});
    *this = renormalised(sum.hi, sum.lo, block_);
  }
  bool is_zero() const { return hi_ == 0.0; }

  Wide& operator+=(const Wide& b) { return *this = *this + b; }
  Wide& operator-=(const Wide& b) { return *this = *this - b; }
  Wide& operator*=(const Wide& b) { return *this = *this * b; }
  Wide& operator/=(const Wide& b) { return *this = *this / b; }

  friend bool operator==(const Wide& a, const Wide& b) { return (a - b).hi_ == 0.0; }
  friend bool operator!=(const Wide& a, const Wide& b) { return !(a == b); }
  friend bool operator<(const Wide& a, const Wide& b) { return (a - b).hi_ < 0.0; }
  friend bool operator>(const Wide& a, const Wide& b) { return b < a; }
  friend bool operator<=(const Wide& a, const Wide& b) { return (a - b).hi_ <= 0.0; }
  friend bool operator>=(const Wide& a, const Wide& b) { return b <= a; }

 private:
  static constexpr int kBits = 256;

  Wide(double hi, double lo, int block) : hi_(hi), lo_(lo), block_(block) {
    const double size = std::abs(hi);
    if (size >= 0x1p128 || (size < 0x1p-128 && (size > 0.0 || block != 0))) change_block();
  }

  static Wide renormalised(double large, double small, int block) {
    const double hi = large + small;
    return {hi, small - (hi - large), block};
  }

  /// a b - product, exactly, by Dekker's splitting: the baseline has no fused multiply-add.
  static double product_error(double a, double b, double product) {
    const auto high_half = [](double value) {
      const double spread = value * 134217729.0;  // 2^27 + 1
      return spread - (spread - value);
    };
    const double a_high = high_half(a);
    const double b_high = high_half(b);
    const double a_low = a - a_high;
    const double b_low = b - b_high;
    return ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low;
  }

  void change_block();
  static Wide add_unaligned(const Wide& a, const Wide& b);

  double hi_ = 0.0;
  double lo_ = 0.0;
  int block_ = 0;
};

/// x, or for infinity a number so large that a polynomial there rounds to its limit.
inline Wide finite_stand_in(double x) {
  return std::isinf(x) ? ldexp(Wide(std::copysign(1.0, x)), 16384) : Wide(x);
}

}  // namespace fastcurve::core
