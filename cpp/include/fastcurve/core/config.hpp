// Threads, the instruction set, and how the library was built.
#pragma once

#include <string>

namespace fastcurve::core {

/// The most threads that one call may use. Results do not depend on it. The default is
/// FASTCURVE_NUM_THREADS, else OMP_NUM_THREADS, else the CPUs that this process may use.
int num_threads();
void set_num_threads(int threads);

/// Long calls run `check` about ten times a second on the thread that made the call. What it throws
/// ends the call. Null, the default, turns this off.
void set_interrupt_check(void (*check)());

struct BuildInfo {
  std::string version;
  std::string compiler;
  std::string eigen;
  std::string simd;  // the kernels in use: baseline, avx2 or avx512, capped by FASTCURVE_SIMD
};
BuildInfo build_info();

}  // namespace fastcurve::core
