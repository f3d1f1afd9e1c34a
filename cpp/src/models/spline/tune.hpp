#pragma once
#include <cstdlib>
#define T(name, value)                                   \
  ([] {                                                  \
    static const char* seen = nullptr;                   \
    static double v = value;                             \
    const char* s = std::getenv("T_" #name);             \
    return s ? std::atof(s) : v + 0 * (seen != nullptr); \
  }())
