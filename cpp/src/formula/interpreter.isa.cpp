#include "formula/interpreter.hpp"

#include "formula/elementary.hpp"

namespace fastcurve::formula {
namespace {

using namespace simd;

/// The operands and the result of one instruction.
struct Loop {
  const Instruction& at;
  double* memory;
  std::size_t n;

  Vec read(std::int32_t place, std::size_t i) const {
    return place < 0 ? splat(memory[place]) : load(memory + place + i);
  }

  template <class Value>
  FASTCURVE_INLINE void fill(const Value& value) const {
    double* const out = memory + at.out;
    for (std::size_t i = 0, end = n; i < end; i += 2 * kLanes) {
      const Vec first = value(i);
      const Vec second = value(i + kLanes);
      store(out + i, first);
      store(out + i + kLanes, second);
    }
  }

  template <class F>
  FASTCURVE_INLINE void unary(const F& f) const {
    fill([&f, a = memory + at.a](std::size_t i) { return f(load(a + i)); });
  }

  template <class F>
  FASTCURVE_INLINE void binary(const F& f) const {
    const double* const a = memory + at.a;
    const double* const b = memory + at.b;
    if (at.a < 0) {
      fill([&f, b, s = splat(*a)](std::size_t i) { return f(s, load(b + i)); });
    } else if (at.b < 0) {
      fill([&f, a, s = splat(*b)](std::size_t i) { return f(load(a + i), s); });
    } else {
      fill([&f, a, b](std::size_t i) { return f(load(a + i), load(b + i)); });
    }
  }

  void each(double (*f)(double)) const {
    for (std::size_t i = 0; i < n; ++i) memory[at.out + i] = f(memory[at.a + i]);
  }

  /// Whether `test` holds for any value of the first operand.
  template <class Test>
  FASTCURVE_INLINE bool any(const Test& test) const {
    Vec found{};
    for (std::size_t i = 0; i < n; i += kLanes) found = test(read(at.a, i)) ? splat(1.0) : found;
    return sum_lanes(found) > 0.0;
  }
};

FASTCURVE_INLINE Vec chain(Vec a, Vec b) { return a == 0.0 ? a : b == 0.0 ? b : a * b; }

void whole_power(const Loop& loop) {
  const int exponent = loop.at.b;
  if (exponent == 2) return loop.unary([](Vec v) { return v * v; });
  if (exponent == -1) return loop.unary([](Vec v) { return 1.0 / v; });
  loop.unary([exponent](Vec v) {
    Vec result = splat(1.0);
    for (int left = exponent < 0 ? -exponent : exponent; left > 0; left /= 2, v *= v) {
      if (left % 2 == 1) result *= v;
    }
    return exponent < 0 ? 1.0 / result : result;
  });
}

void power(const Loop& loop) {
  const Instruction& at = loop.at;
  loop.fill(
      [&](std::size_t i) { return exponential(chain(loop.read(at.b, i), loop.read(at.c, i))); });
  if (!loop.any([](Vec base) { return base < 0.0; })) return;
  for (std::size_t i = 0; i < loop.n; ++i) {
    if (!(loop.memory[at.a < 0 ? at.a : at.a + static_cast<int>(i)] < 0.0)) continue;
    const double exponent = loop.memory[at.b < 0 ? at.b : at.b + static_cast<int>(i)];
    const double half = 0.5 * exponent;
    loop.memory[at.out + i] *= exponent != floor(exponent) ? NAN : half != floor(half) ? -1.0 : 1.0;
  }
}

void wave(const Loop& loop, double shift, double (*slowly)(double)) {
  if (loop.any([](Vec v) { return magnitude(v) > kLargestQuickAngle; })) return loop.each(slowly);
  loop.unary([shift](Vec v) { return shifted_sine(v, shift); });
}

FASTCURVE_INLINE void execute(const Loop& loop) {
  const Instruction& at = loop.at;
  const Vec yes = splat(1.0);
  // clang-format off
  switch (at.op) {
    case Op::negate: return loop.unary([](Vec v) { return -v; });
    case Op::whole_power: return whole_power(loop);
    case Op::exp: return loop.unary([](Vec v) { return exponential(v); });
    case Op::log: return loop.unary([](Vec v) { return logarithm(v); });
    case Op::sqrt: return loop.unary([](Vec v) { return square_root(v); });
    case Op::abs: return loop.unary([](Vec v) { return magnitude(v) + 0.0; });
    case Op::sin: return wave(loop, 0.0, sin);
    case Op::cos: return wave(loop, 0.5, cos);
    case Op::tan: return loop.each(tan);
    case Op::arctan: return loop.each(atan);
    case Op::tanh: return loop.each(tanh);
    case Op::erf: return loop.each(erf);
    case Op::add: return loop.binary([](Vec a, Vec b) { return a + b; });
    case Op::subtract: return loop.binary([](Vec a, Vec b) { return a - b; });
    case Op::multiply: return loop.binary([](Vec a, Vec b) { return a * b; });
    case Op::chain: return loop.binary([](Vec a, Vec b) { return chain(a, b); });
    case Op::divide: return loop.binary([](Vec a, Vec b) { return a / b; });
    case Op::minimum: return loop.binary([](Vec a, Vec b) { return a <= HUGE_VAL ? min(a, b) : a; });
    case Op::maximum: return loop.binary([](Vec a, Vec b) { return a <= HUGE_VAL ? max(a, b) : a; });
    case Op::less: return loop.binary([yes](Vec a, Vec b) { return a < b ? yes : Vec{}; });
    case Op::less_equal: return loop.binary([yes](Vec a, Vec b) { return a <= b ? yes : Vec{}; });
    case Op::equal: return loop.binary([yes](Vec a, Vec b) { return a == b ? yes : Vec{}; });
    case Op::power: return power(loop);
    case Op::where: return loop.fill([&](std::size_t i) { return loop.read(at.a, i) != 0.0 ? loop.read(at.b, i) : loop.read(at.c, i); });
    default: return loop.fill([s = splat(loop.memory[at.a])](std::size_t) { return s; });
  }
  // clang-format on
}

void run(const Instruction* code, std::size_t count, const double* x, std::size_t n,
         double* memory) {
  const std::size_t padded = (n + 2 * kLanes - 1) / (2 * kLanes) * (2 * kLanes);
  const Vec last = splat(x[n - 1]);
  store(memory + padded - 2 * kLanes, last);
  store(memory + padded - kLanes, last);
  memcpy(memory, x, n * sizeof(double));
  for (std::size_t k = 0; k < count; ++k) execute({code[k], memory, padded});
}

}  // namespace

const Interpreter FASTCURVE_FOR_ISA(interpreter) = {run};

}  // namespace fastcurve::formula
