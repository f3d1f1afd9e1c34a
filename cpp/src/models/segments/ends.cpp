#include "models/segments/ends.hpp"

#include <algorithm>
#include <cmath>

namespace fastcurve::core::segments {
namespace {

// Level i stands for sinh(i / kLevelsPerUnit) standard errors: 8% apart near the usual 2, and up
// to 14, which is beyond the 95% value for one degree of freedom.
constexpr double kLevelsPerUnit = 13.75;
// Noise has more places to pull a weak bend to than Student's t allows for. Intervals get this much
// more, by degrees as they grow from the lower to the upper share of the two segments.
// benchmarks/breakpoint_coverage.py measures the need.
constexpr double kWeakAllowance = 0.12;
constexpr Interval kWeakShare{0.15, 0.4};

/// To each side of a jump the rise in RSS is a random walk with a drift, so that at the true place
/// it is under c with probability (1 - exp(-c / 2))^2. These are the c for each level.
const std::array<double, kLastLevel>& jump_rises() {
  static const auto rises = [] {
    std::array<double, kLastLevel> values{};
    for (int i = 0; i < kLastLevel; ++i) {
      const double miss = std::erfc(level_errors()[i] / std::sqrt(2.0));
      values[i] = -2.0 * std::log(miss / (1.0 + std::sqrt(1.0 - miss)));
    }
    return values;
  }();
  return rises;
}

double read_end(const double* levels, double errors) {
  if (std::isnan(errors)) return errors;
  const double position = std::asinh(errors) * kLevelsPerUnit;
  if (position >= kLastLevel - 1) return levels[kLastLevel];
  const int level = static_cast<int>(position);
  const double share = position - level;
  return levels[level] + (share * levels[level + 1] - share * levels[level]);
}

}  // namespace

const std::array<double, kLastLevel>& level_errors() {
  static const auto errors = [] {
    std::array<double, kLastLevel> values{};
    for (int i = 0; i < kLastLevel; ++i) values[i] = std::sinh(i / kLevelsPerUnit);
    return values;
  }();
  return errors;
}

void find_jump_ends(const JumpRange& range, const std::function<double(std::size_t)>& x,
                    const std::function<double(std::size_t)>& rise, double* ends) {
  const std::array<double, kLastLevel>& limits = jump_rises();
  for (const bool below : {true, false}) {
    // The outermost point at which each level is the lowest that holds; then, that holds at all.
    std::array<std::size_t, kLastLevel> reached;
    reached.fill(range.point);
    for (std::size_t p = range.point; p != (below ? range.first : range.last);) {
      const double here = rise(below ? --p : ++p);
      if (here > limits.back()) break;
      reached[std::lower_bound(limits.begin(), limits.end(), here) - limits.begin()] = p;
    }
    double* found = ends + (below ? 0 : kProfileLevels);
    std::size_t outermost = range.point;
    double end = x(below ? outermost - 1 : outermost);
    for (int level = 0; level < kLastLevel; ++level) {
      if (below ? reached[level] < outermost : reached[level] > outermost) {
        outermost = reached[level];
        end = x(below ? outermost - 1 : outermost);
      }
      found[level] = end;
    }
    found[kLastLevel] = below ? range.domain.lower : range.domain.upper;
  }
}

void stretch_ends(double* ends, double ratio) {
  if (ratio == 1.0 || !(ratio > 0.0 && ratio < HUGE_VAL)) return;
  std::array<double, std::size_t{2} * kProfileLevels> old;
  std::copy_n(ends, old.size(), old.begin());
  for (int level = 0; level < kLastLevel; ++level) {
    const Interval stretched = read_ends(old.data(), ratio * level_errors()[level]);
    ends[level] = stretched.lower;
    ends[kProfileLevels + level] = stretched.upper;
  }
}

Interval read_ends(const double* ends, double errors) {
  return {read_end(ends, errors), read_end(ends + kProfileLevels, errors)};
}

Interval read_interval(const double* ends, Interval neighbours, double errors) {
  const Interval usual = read_ends(ends, kBandErrors);
  const double share =
      (usual.upper / 2 - usual.lower / 2) / (neighbours.upper / 2 - neighbours.lower / 2);
  const double weakness = (share - kWeakShare.lower) / (kWeakShare.upper - kWeakShare.lower);
  return read_ends(ends, errors * (1.0 + kWeakAllowance * std::clamp(weakness, 0.0, 1.0)));
}

}  // namespace fastcurve::core::segments
