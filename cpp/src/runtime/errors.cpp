#include "runtime/errors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>

namespace fastcurve::core {

// std::to_chars does this, but needs libstdc++ 11, or macOS 13.3.
std::string to_text(double value) {
  const std::string sign = std::signbit(value) && !std::isnan(value) ? "-" : "";
  if (!std::isfinite(value)) return sign + (std::isnan(value) ? "nan" : "inf");
  std::array<char, 40> printed{};
  for (int decimals = 0; decimals < std::numeric_limits<double>::max_digits10; ++decimals) {
    std::snprintf(printed.data(), printed.size(), "%.*e", decimals, std::abs(value));
    if (std::strtod(printed.data(), nullptr) == std::abs(value)) break;
  }

  // Only the digits and the exponent are kept, as the point is that of the caller's locale.
  const std::string text = printed.data();
  const std::string power = text.substr(text.find('e'));
  std::string digits;
  for (const char character : text.substr(0, text.find('e'))) {
    if (character >= '0' && character <= '9') digits += character;
  }
  const auto with_point_after = [&digits](long whole) {
    if (whole <= 0) return "0." + std::string(static_cast<std::size_t>(-whole), '0') + digits;
    const auto at = static_cast<std::size_t>(whole);
    if (at >= digits.size()) return digits + std::string(at - digits.size(), '0');
    return digits.substr(0, at) + "." + digits.substr(at);
  };
  const std::string fixed = with_point_after(std::strtol(power.c_str() + 1, nullptr, 10) + 1);
  const std::string scientific = with_point_after(1) + power;
  return sign + (fixed.size() <= scientific.size() ? fixed : scientific);
}

}  // namespace fastcurve::core
