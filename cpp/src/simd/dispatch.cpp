#include <cstdlib>
#include <string>

#include "runtime/errors.hpp"
#include "simd/kernels.hpp"

namespace fastcurve::simd {
namespace {

const Kernels& choose() {
  const char* setting = std::getenv("FASTCURVE_SIMD");
  const std::string cap = setting != nullptr && *setting != '\0' ? setting : "avx512";
  if (cap != "baseline" && cap != "avx2" && cap != "avx512") {
    core::refuse("FASTCURVE_SIMD must be baseline, avx2 or avx512, got '", cap, "'");
  }
#ifdef FASTCURVE_X86_KERNELS
  __builtin_cpu_init();
  if (cap == "avx512" && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    return avx512;
  }
  if (cap != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return avx2;
  }
#endif
  return baseline;
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace fastcurve::simd
