// The operations of which formulas and their derivatives are made.
#pragma once

#include <cstdint>

namespace fastcurve::formula {

enum class Op : std::uint8_t {
  constant,
  x,
  parameter,

  copy,
  negate,
  whole_power,  // the exponent is part of the operation
  exp,
  log,
  sqrt,
  abs,
  sin,
  cos,
  tan,
  arctan,
  tanh,
  erf,

  add,
  subtract,
  multiply,
  chain,  // a product that is 0 if either factor is, even beside infinity or NaN
  divide,
  minimum,
  maximum,
  less,  // comparisons give 1 or 0
  less_equal,
  equal,

  power,  // of (a, b, log |a|), which shares the logarithm with the derivatives
  where,
};

/// Larger whole exponents go through the logarithm, which then rounds less.
inline constexpr int kMostWholePower = 64;

}  // namespace fastcurve::formula
