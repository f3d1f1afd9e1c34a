// What an accelerator made of a series. Vector kernels include this, so it stays plain.
#pragma once

#include <cstdint>

namespace fastcurve::core {

enum class Verdict : std::uint8_t {
  declined,      // it cannot vouch for its answer, so the model fits the series alone
  undetermined,  // the series has too few rows
  fitted,
  untested,  // the curve and statistics are right, but the noise may not be the textbook's
};

/// Up to this evidence of NoiseGate, a series is `fitted`. A single fit takes its own residuals,
/// whose rounding may move the evidence a little,
inline constexpr double kSafeEvidence = 0.99;
/// or more if rss is below this share of the sum of squares about zero.
inline constexpr double kBlurredShare = 1e-22;

}  // namespace fastcurve::core
