// Error messages that quote values.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

#include "fastcurve/core/errors.hpp"

namespace fastcurve::core {

/// The shortest text that reads back as `value`.
std::string to_text(double value);

/// Throws the error with the parts, text or numbers, joined as its message.
template <class Error = std::invalid_argument, class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::string message;
  const auto append = [&message](const auto& part) {
    using Part = std::decay_t<decltype(part)>;
    if constexpr (std::is_floating_point_v<Part>) {
      message += to_text(part);
    } else if constexpr (std::is_integral_v<Part>) {
      message += std::to_string(part);
    } else {
      message += part;
    }
  };
  (append(parts), ...);
  throw Error(message);
}

}  // namespace fastcurve::core
