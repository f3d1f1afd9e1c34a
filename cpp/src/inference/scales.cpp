#include "inference/scales.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

constexpr std::size_t kMostScales = 12;
// No model of the noise is exact, and trimming is not even: the variance of a scale's logarithm
// is at least this.
constexpr double kScaleSlack = 0.08 * 0.08;
// Signal may raise the logarithm of a scale's variance by anything up to about this.
constexpr double kSignalRange = 3.0;
// By trimming alone, the heaviest tails rise by this much from the finest scale to the next.
constexpr double kMostRiseByTails = 0.25;
// In units of chi-squared, for claiming a memory.
constexpr double kMemoryCharge = 4.0;

struct Candidate {
  Memory memory;
  std::array<double, kMostScales> logs;  // of its variance at each scale
  double charge;                         // by Jeffreys' prior
};

/// A third difference of block sums is a fourth difference of the running sum.
Candidate candidate_for(const Memory& memory) {
  Candidate candidate{memory, {}, std::log1p(memory.length)};
  double block = 1.0;
  for (double& value : candidate.logs) {
    const auto sum = [&](double blocks) { return blocks * memory.inflation(blocks * block); };
    value = std::log((56.0 * sum(1) - 28.0 * sum(2) + 8.0 * sum(3) - sum(4)) / 20.0);
    block *= 2.0;
  }
  return candidate;
}

const std::vector<Candidate>& memory_candidates() {
  static const std::vector<Candidate> all = [] {
    std::vector<Candidate> list;
    for (const double share : {1.0, 0.8, 0.5, 0.2, 0.05}) {
      for (int rung = -2; rung <= 30; rung += share == 1.0 ? 1 : 2) {
        list.push_back(candidate_for({Memory::Kind::fading, std::exp2(rung / 3.0), share}));
      }
    }
    for (const double length : {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 24, 30, 40, 50}) {
      list.push_back(candidate_for({Memory::Kind::moving_average, length, 1.0}));
    }
    return list;
  }();
  return all;
}

struct Match {
  double cost = HUGE_VAL;
  double log_variance = 0.0;
  int scales = 0;
  double lowest = 0.0;  // the square of the normal score of the scale that lies furthest below
};

struct LogScales {
  std::size_t count;
  std::array<double, kMostScales> value;
  std::array<double, kMostScales> precision;
  std::array<double, kMostScales> as_signal;  // what it costs to put the scale down to signal
};

/// The best count of scales, from `least` on, to take for pure noise.
Match match_scales(const LogScales& seen, const Candidate& candidate, std::size_t least) {
  Match best;
  double weight = 0.0;
  double mean = 0.0;
  double misfit = 0.0;
  for (std::size_t last = 0; last < seen.count && misfit < best.cost; ++last) {
    const double gap = seen.value[last] - candidate.logs[last] - mean;
    const double share = seen.precision[last] / (weight + seen.precision[last]);
    misfit += gap * gap * weight * share;
    mean += gap * share;
    weight += seen.precision[last];
    if (last + 1 < least) continue;
    double cost = misfit;
    double lowest = 0.0;
    for (std::size_t k = last + 1; k < seen.count; ++k) {
      const double below = std::min(0.0, seen.value[k] - candidate.logs[k] - mean);
      cost += seen.as_signal[k] + below * below * seen.precision[k];
      lowest = std::max(lowest, below * below * seen.precision[k]);
    }
    if (cost < best.cost) best = {cost, mean, static_cast<int>(last + 1), lowest};
  }
  return best;
}

}  // namespace

double Memory::inflation(double count) const {
  if (kind == Kind::none || !(count > 1.0)) return 1.0;
  double own = 0.0;
  if (kind == Kind::fading) {
    const double lost = -std::expm1(-1.0 / length);
    own = (2.0 - lost + 2.0 * (1.0 - lost) * std::expm1(-count / length) / (count * lost)) / lost;
  } else {
    const double shorter = std::min(count, length);
    own = shorter - shorter * (shorter * shorter - 1.0) / (3.0 * count * length);
  }
  return 1.0 + share * (own - 1.0);
}

Explanation explain_scales(const std::vector<ScaleVariance>& scales, double longest,
                           NoiseMode mode) {
  LogScales seen{std::min(scales.size(), kMostScales), {}, {}, {}};
  for (std::size_t k = 0; k < seen.count; ++k) {
    seen.value[k] = std::log(scales[k].variance) + 1.0 / scales[k].freedom;
    seen.precision[k] = 1.0 / (2.0 / scales[k].freedom + kScaleSlack);
    seen.as_signal[k] = std::log1p(kSignalRange * kSignalRange / 6.283 * seen.precision[k]);
  }
  const Match white = match_scales(seen, {{}, {}, 0.0}, 1);
  const Explanation plain{{}, scales[0].variance, white.scales, white.lowest > simd::kClearScore};
  const bool told = mode == NoiseMode::correlated;
  if (mode == NoiseMode::independent || seen.count < 3) return plain;
  // Noise that is level at the two finest scales is white, and whatever rises above it is signal.
  const double tails =
      std::log(scales[0].untrimmed / scales[0].variance * scales[1].variance / scales[1].untrimmed);
  const double rise = seen.value[1] - seen.value[0] - std::clamp(tails, 0.0, kMostRiseByTails);
  if (!told && rise < std::sqrt(1.0 / seen.precision[0] + 1.0 / seen.precision[1])) return plain;

  std::vector<std::pair<const Memory*, Match>> matches;
  std::size_t best = 0;
  for (const Candidate& candidate : memory_candidates()) {
    const Memory& memory = candidate.memory;
    if (memory.length > longest || (memory.share < 1.0 && !told)) continue;
    matches.emplace_back(&memory, match_scales(seen, candidate, 3));
    matches.back().second.cost += candidate.charge;
    if (matches.back().second.cost < matches[best].second.cost) best = matches.size() - 1;
  }
  if (matches.empty()) return plain;
  const auto [chosen, top] = matches[best];
  if (top.cost + (told ? 0.0 : kMemoryCharge) >= white.cost) return plain;

  // Lengths of the same family, averaged by their likelihood.
  double total = 0.0;
  double log_length = 0.0;
  double log_variance = 0.0;
  for (const auto& [memory, match] : matches) {
    if (memory->kind != chosen->kind || memory->share != chosen->share) continue;
    const double likelihood = std::exp(0.5 * (top.cost - match.cost));
    total += likelihood;
    log_length += likelihood * std::log(memory->length);
    log_variance += likelihood * match.log_variance;
  }
  return {{chosen->kind, std::exp(log_length / total), chosen->share},
          std::exp(log_variance / total),
          top.scales,
          top.lowest > simd::kClearScore,
          white.cost - top.cost - (told ? 0.0 : kMemoryCharge)};
}

}  // namespace fastcurve::core
