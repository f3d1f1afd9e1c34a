// The few assertions that the C++ tests need.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

inline void check(bool holds, const std::string& fact) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", fact.c_str());
  std::exit(1);
}

inline bool near(double value, double expected, double tolerance = 1e-12) {
  return std::abs(value - expected) <= tolerance * std::abs(expected);
}

template <class Error, class Call>
void check_throws(const Call& call, const std::string& words) {
  std::string message = "nothing thrown";
  try {
    call();
  } catch (const Error& error) {
    message = error.what();
  }
  check(message.find(words) != std::string::npos, "'" + message + "' holds '" + words + "'");
}
