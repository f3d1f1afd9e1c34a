// The evaluator's inner loops, compiled once for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>

#include "formula/operation.hpp"
#include "simd/isa.hpp"

namespace fastcurve::formula {

/// Points evaluated at once: a few dozen intermediate results stay in the first cache level.
inline constexpr std::size_t kTile = 128;

/// Places in one block of memory. A place below 0 holds one number, any other a tile.
struct Instruction {
  Op op;
  std::int32_t out;
  std::int32_t a;
  std::int32_t b;  // or a whole exponent
  std::int32_t c;
};

struct Interpreter {
  /// Copies 1 to kTile values of x to place 0, padded with the last to whole vectors, and runs
  /// the code on them.
  void (*run)(const Instruction* code, std::size_t count, const double* x, std::size_t n,
              double* memory);
};

FASTCURVE_DECLARE_FOR_EACH_ISA(Interpreter, interpreter);

}  // namespace fastcurve::formula
