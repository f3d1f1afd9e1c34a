#include <cstdlib>
#include <string>

#include "runtime/errors.hpp"
#include "simd/kernels.hpp"

// A universal macOS build has the wider kernels in its arm64 half too, and never chooses them.
#if defined(FASTCURVE_X86_KERNELS) && defined(__x86_64__)
#define FASTCURVE_ASK_CPU
#include <cpuid.h>  // last, as its macros clash with what Windows' <intrin.h> declares
#endif

namespace fastcurve::simd {
namespace {

#ifdef FASTCURVE_ASK_CPU
struct Abilities {
  bool avx2 = false;
  bool avx512 = false;
};

/// What the CPU has and the system saves between threads. __builtin_cpu_supports would need the
/// compiler's own run-time library, which clang-cl does not link.
Abilities ask_cpu() {
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (__get_cpuid(1, &a, &b, &c, &d) == 0 || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA)) return {};
  if (__get_cpuid_count(7, 0, &a, &b, &c, &d) == 0) return {};
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  constexpr unsigned kAvxRegisters = 0x06;
  constexpr unsigned kAvx512Registers = 0xe6;
  return {has(saved, kAvxRegisters) && has(b, bit_AVX2),
          has(saved, kAvx512Registers) && has(b, bit_AVX2 | bit_AVX512F | bit_AVX512DQ)};
}
#endif

const Kernels& choose() {
  const char* setting = std::getenv("FASTCURVE_SIMD");
  const std::string cap = setting != nullptr && *setting != '\0' ? setting : "avx512";
  if (cap != "baseline" && cap != "avx2" && cap != "avx512") {
    core::refuse("FASTCURVE_SIMD must be baseline, avx2 or avx512, got '", cap, "'");
  }
#ifdef FASTCURVE_ASK_CPU
  const Abilities cpu = ask_cpu();
  if (cap == "avx512" && cpu.avx512) return avx512;
  if (cap != "baseline" && cpu.avx2) return avx2;
#endif
  return baseline;
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace fastcurve::simd
