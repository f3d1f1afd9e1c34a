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

}  // namespace fastcurve::core
