#include "formula/tokens.hpp"

#include <algorithm>
#include <cmath>
#include <locale>
#include <sstream>

#include "fastcurve/core/formula.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::formula {
namespace {

using core::refuse;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

std::size_t count_characters(std::string_view text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_continuation);
}

bool is_among(std::string_view text, std::size_t at, std::string_view bytes) {
  return at < text.size() && bytes.find(text[at]) != std::string_view::npos;
}

std::size_t skip_digits(std::string_view text, std::size_t at) {
  while (is_among(text, at, "0123456789")) ++at;
  return at;
}

/// The bytes in the Latin or Greek letter or the underscore at `at`, or 0.
std::size_t letter_length(std::string_view text, std::size_t at) {
  if (at >= text.size()) return 0;
  const char first = text[at];
  if ((first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z') || first == '_') return 1;
  const std::string_view pair = text.substr(at, 2);
  const bool is_greek = (pair >= "\xCE\x91" && pair <= "\xCE\xA9") ||
                        (pair >= "\xCE\xB1" && pair <= "\xCF\x89") || pair == "\xC2\xB5";
  return is_greek && pair.size() == 2 && is_continuation(pair[1]) ? 2 : 0;
}

std::size_t name_end(std::string_view text, std::size_t at) {
  while (const std::size_t length = letter_length(text, at)) at = skip_digits(text, at + length);
  return at;
}

std::size_t number_end(std::string_view text, std::size_t begin) {
  std::size_t at = skip_digits(text, begin);
  if (is_among(text, at, ".")) {
    const std::size_t end = skip_digits(text, at + 1);
    if (end == begin + 1) return begin;
    at = end;
  }
  if (at == begin || !is_among(text, at, "eE")) return at;
  const std::size_t digits = at + (is_among(text, at + 1, "+-") ? 2 : 1);
  const std::size_t end = skip_digits(text, digits);
  return end > digits ? end : at;
}

std::size_t sign_end(std::string_view text, std::size_t at) {
  for (const std::string_view pair : {"**", "<=", ">=", "==", "!="}) {
    if (text.substr(at, 2) == pair) return at + 2;
  }
  return is_among(text, at, "+-*/^(),<>") ? at + 1 : at;
}

double read_number(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0.0;
  if (!(stream >> value) || !std::isfinite(value)) {
    refuse("the number ", text, " in the formula is out of range");
  }
  return value;
}

[[noreturn]] void refuse_character(char byte, std::size_t position) {
  const std::string shown = byte > ' ' && byte < '\x7F' ? std::string{'\'', byte, '\''} : "sign";
  const char* hint = byte == '.'   ? "; write functions bare, as exp(x)"
                     : byte == '=' ? "; write only the right-hand side, as a * x + b"
                                   : "";
  refuse("the formula has an unknown ", shown, " at character ", position, hint);
}

}  // namespace

bool is_name(std::string_view text) { return !text.empty() && name_end(text, 0) == text.size(); }

std::vector<Token> tokenize(std::string_view text) {
  constexpr std::size_t kMost = core::Formula::kMostCharacters;
  if (text.size() > 4 * kMost || count_characters(text) > kMost) {
    refuse("a formula may have at most 10,000 characters");
  }
  std::vector<Token> tokens;
  std::size_t position = 1;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const auto take = [&](Token::Kind kind, std::size_t until) {
      end = until;
      if (end > at) tokens.push_back({kind, text.substr(at, end - at), position});
      return end > at;
    };
    if (is_among(text, at, " \t\r\n")) {
      end = at + 1;
    } else if (take(Token::Kind::number, number_end(text, at))) {
      tokens.back().value = read_number(tokens.back().text);
    } else if (!take(Token::Kind::name, name_end(text, at)) &&
               !take(Token::Kind::sign, sign_end(text, at))) {
      refuse_character(text[at], position);
    }
    position += count_characters(text.substr(at, end - at));
  }
  tokens.push_back({Token::Kind::end, {}, position});
  return tokens;
}

}  // namespace fastcurve::formula
