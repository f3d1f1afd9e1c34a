#include "fastcurve/core/config.hpp"

#include <Eigen/Core>

#include "simd/kernels.hpp"

namespace fastcurve::core {

BuildInfo build_info() {
#if defined(__clang__)
  const std::string compiler = "Clang " __clang_version__;
#elif defined(__GNUC__)
  const std::string compiler = "GCC " __VERSION__;
#else
  const std::string compiler = "MSVC " + std::to_string(_MSC_VER);
#endif
  const std::string eigen = std::to_string(EIGEN_WORLD_VERSION) + "." +
                            std::to_string(EIGEN_MAJOR_VERSION) + "." +
                            std::to_string(EIGEN_MINOR_VERSION);
  return {FASTCURVE_VERSION, compiler, eigen, simd::kernels().name};
}

}  // namespace fastcurve::core
