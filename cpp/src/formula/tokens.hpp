// A formula's text cut into numbers, names and signs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fastcurve::formula {

struct Token {
  enum class Kind { number, name, sign, end };

  Kind kind = Kind::end;
  std::string_view text;
  std::size_t position = 0;  // in characters, from 1
  double value = 0.0;        // of a number
};

/// The last token is the end. Throws for text that is too long or holds anything else.
std::vector<Token> tokenize(std::string_view text);

/// A Latin or Greek letter or an underscore, then more of those or digits.
bool is_name(std::string_view text);

}  // namespace fastcurve::formula
