// Powers of two, which scale without rounding.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace fastcurve::core {

/// The largest relative error of rounding to a double.
inline constexpr double kEpsilon = 0x1p-53;

/// Both 2^e and 2^-e are normal doubles up to this exponent.
inline constexpr int kMaxExponent = 1022;

/// floor(log2 |value|), limited to +-kMaxExponent; 0 for zero.
inline int exponent_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  const int exponent = static_cast<int>((bits >> 52U) & 0x7FFU) - 1023;
  return value == 0.0 ? 0 : std::clamp(exponent, -kMaxExponent, kMaxExponent);
}

/// 2^exponent, with the exponent limited to +-kMaxExponent.
inline double power_of_two(int exponent) {
  const auto bits =
      static_cast<std::uint64_t>(std::clamp(exponent, -kMaxExponent, kMaxExponent) + 1023) << 52U;
  double value = 0.0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// The power of two that brings |value| into [1, 2), as far as the exponent range allows.
inline double unit_scale(double value) { return power_of_two(-exponent_of(value)); }

}  // namespace fastcurve::core
