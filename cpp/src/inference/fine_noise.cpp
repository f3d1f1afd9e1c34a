// Third differences of block means cancel a smooth curve, and trimming removes jumps and peaks.
// What is left at the finest scales is noise.
#include "inference/fine_noise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "inference/differences.hpp"
#include "inference/fine_level.hpp"
#include "inference/level.hpp"
#include "inference/places.hpp"
#include "inference/scales.hpp"
#include "linalg/scaling.hpp"
#include "ranks/select.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

// The rounding of y itself, which is below 2.
constexpr double kLeastFineVariance = 0x1p-106;
// A memory beyond this share of the data is a trend, unless the user knows better.
constexpr double kLongestMemoryShare = 1.0 / 25.0;
constexpr double kLongestToldShare = 1.0 / 8.0;

/// Twice the negative log likelihood of the differences under Laplace's law, which forgives tails.
double laplace_cost(const Differences& found) {
  double sizes = 0.0;
  double logs = 0.0;
  for (std::size_t i = 0; i < found.squares.size(); ++i) {
    sizes += std::sqrt(found.squares[i]);
    logs += std::log(found.spread[i]);
  }
  return (2.0 * static_cast<double>(found.squares.size()) * std::log(sizes) + logs) /
         kDifferenceOverlap;
}

/// The trimmed variances of the differences of blocks of 1, 2, 4, ... places.
std::vector<ScaleVariance> variances_by_scale(BlockMeans blocks, const std::vector<double>& finest,
                                              double least) {
  constexpr std::size_t kLeastDifferences = 10;
  const auto scale_of = [&](const std::vector<double>& squares, double overlap) {
    return ScaleVariance{trimmed_variance(squares.data(), squares.size(), least),
                         static_cast<double>(squares.size()) * kTrimmedEfficiency / overlap,
                         std::max(least, mean_of(squares))};
  };
  std::vector<ScaleVariance> scales{scale_of(finest, kDifferenceOverlap)};
  // From here on each block overlaps the next by half.
  for (blocks = blocks.joined(1, 1);; blocks = blocks.joined(2, 2)) {
    const Differences found = third_differences(blocks, 2);
    if (found.squares.size() < kLeastDifferences) return scales;
    scales.push_back(scale_of(found.squares, 1.25 * kDifferenceOverlap));
  }
}

/// What trimming removes is noise too if it is most of the variance along most of x, and averages
/// out in longer blocks, where jumps and peaks would grow. Returns FineNoise::spike.
double usual_spike(const std::vector<double>& finest, const std::vector<ScaleVariance>& scales) {
  constexpr std::size_t kStretches = 8;
  constexpr double kShareOfSpike = 9.0 / 20.0;  // of its square, in its largest third difference
  if (scales.size() < 3 || scales[2].untrimmed > 2.0 * scales[0].untrimmed) return 0.0;
  std::array<double, kStretches> sums{};
  std::array<double, kStretches> largest{};
  for (std::size_t i = 0; i < finest.size(); ++i) {
    const std::size_t stretch = i * kStretches / finest.size();
    sums[stretch] += finest[i];
    largest[stretch] = std::max(largest[stretch], finest[i]);
  }
  const double trimmed = scales[0].variance * static_cast<double>(finest.size()) / kStretches;
  if (median(sums.data(), kStretches, sums.data()) < 2.0 * trimmed) return 0.0;
  return median(largest.data(), kStretches, largest.data()) / kShareOfSpike / scales[0].untrimmed;
}

/// The places in a form for differences, with the weights believed or, if `hypothesis` is 1, not.
BlockMeans single_blocks(const Places& places, int hypothesis, Interval domain) {
  const double unit = unit_scale(0.5 * domain.upper - 0.5 * domain.lower);
  BlockMeans blocks{{}, {}, {}, places.starts};
  for (auto* column : {&blocks.x, &blocks.y, &blocks.spread}) column->resize(places.all.size());
  for (std::size_t i = 0; i < places.all.size(); ++i) {
    blocks.x[i] = places.all[i].x * unit;
    blocks.y[i] = places.all[i].y;
    blocks.spread[i] = places.all[i].spread[hypothesis];
  }
  return blocks;
}

}  // namespace

FineNoise read_noise(const Rows& rows, const Survey& found, NoiseMode mode) {
  FineNoise noise;
  if (found.n == 0) return noise;
  const Weighting weighting = rows.data().weighting;
  const bool checks_weights = weighting != Weighting::none && mode != NoiseMode::independent;
  if (weighting == Weighting::sigma && mode == NoiseMode::automatic) mode = NoiseMode::independent;
  const bool searching = mode != NoiseMode::independent;
  const Places places = gather_places(rows, found);

  BlockMeans blocks = single_blocks(places, 0, found.x);
  Differences finest = third_differences(blocks, 1);
  if (checks_weights && !finest.squares.empty()) {
    BlockMeans unweighted = single_blocks(places, 1, found.x);
    Differences other = third_differences(unweighted, 1);
    noise.ignores_weights = laplace_cost(other) + simd::kClearScore < laplace_cost(finest);
    if (noise.ignores_weights) blocks = std::move(unweighted);
    if (noise.ignores_weights) finest = std::move(other);
  }
  const int hypothesis = noise.ignores_weights ? 1 : 0;
  double count = 0.0;
  double weight = 0.0;
  double long_run = 0.0;
  for (const Place& place : places.all) {
    count += place.rows;
    weight += place.weight;
    long_run += place.weight * place.weight * place.spread[hypothesis];
  }
  // Variances below are for a weight of 1, or for any weight; this turns them into a mean of w r^2.
  const double to_weighted = noise.ignores_weights ? weight / count : 1.0;
  const double least =
      std::max(kLeastFineVariance, places.step * places.step / 12.0) * weight / count / to_weighted;

  Explanation between;
  double untrimmed = 0.0;
  if (!finest.squares.empty()) {
    if (searching && weighting != Weighting::sigma) {
      noise.level = fine_level(places, blocks, finest.squares, least, found.x);
    }
    if (noise.level) {
      noise.level =
          scaled_line(*noise.level, 1.0 / std::sqrt(level_out(*noise.level, places, blocks)));
    }
    blocks.cut_at_jumps(least);
    if (noise.level || blocks.starts.size() > places.starts.size()) {
      Differences again = third_differences(blocks, 1);
      if (!again.squares.empty()) finest = std::move(again);
    }
    const std::vector<ScaleVariance> scales =
        variances_by_scale(std::move(blocks), finest.squares, least);
    const double distinct = static_cast<double>(found.n) / count * places.all.size();
    const double share = mode == NoiseMode::correlated ? kLongestToldShare : kLongestMemoryShare;
    between =
        explain_scales(scales, std::min(share * distinct, std::ldexp(2.0, scales.size())), mode);
    noise.freedom = scales[0].freedom;
    untrimmed = std::max(1.0, scales[0].untrimmed / scales[0].variance) * between.variance;
    noise.spike = usual_spike(finest.squares, scales);
  }

  // Replicates show the noise free of any signal. Their means may scatter more, by noise that they
  // share, but only a second scale can tell that from signal.
  double variance = between.variance;
  double shared = 1.0;
  noise.confirmed = between.scales > 1 && !between.contradicted;
  if (places.within_freedom > 0.0) {
    constexpr double kAmpleFreedom = 12.0;
    constexpr std::size_t kAmplePlaces = 100;
    const double own = std::max(least, places.within[hypothesis] / places.within_freedom);
    const double gap = std::log(between.variance / own);
    const bool differ =
        noise.freedom > 0.0 &&
        gap * gap > simd::kClearScore * (2.0 / noise.freedom + 2.0 / places.within_freedom);
    const bool ample = places.within_freedom >= std::min(kAmpleFreedom, noise.freedom);
    const bool is_noise =
        mode == NoiseMode::correlated || (searching && noise.confirmed && between.scales > 2 &&
                                          !noise.level && places.all.size() >= kAmplePlaces);
    if (differ && gap > 0.0 && is_noise && noise.freedom >= kAmpleFreedom) {
      const auto means = static_cast<double>(places.all.size());
      variance = (own * places.within_freedom + between.variance * means) /
                 (places.within_freedom + means);
      shared = between.variance / variance;
    } else if (ample && (noise.freedom < kAmpleFreedom || (differ && gap > 0.0) ||
                         (!differ && places.within_freedom > 4.0 * noise.freedom))) {
      variance = own;
      between.memory = {};
      if (differ) noise.level = nullptr;
      noise.freedom = places.within_freedom;
      noise.confirmed = true;
    } else if (!differ && between.memory.kind == Memory::Kind::none) {
      variance = (own * places.within_freedom + between.variance * noise.freedom) /
                 (places.within_freedom + noise.freedom);
      noise.freedom += places.within_freedom;
    }
    if (variance == own) untrimmed = own;
  }
  if (noise.freedom == 0.0) return {};

  const CellUnits units = found.units();
  const int exponent = units.weight_exponent - 2 * exponent_of(units.y_scale);
  noise.known = true;
  noise.variance = ldexp(Wide(variance * to_weighted), exponent);
  noise.untrimmed = ldexp(Wide(std::max(untrimmed / shared, variance) * to_weighted), exponent);
  noise.least = ldexp(Wide(places.step * places.step / 12.0 * weight / count), exponent);
  noise.memory = between.memory;
  noise.evidence = between.evidence;
  noise.rows_per_x = count / static_cast<double>(places.all.size());
  noise.original_share = 1.0 - places.copies / count;
  const bool plain = places.copies == 0.0 && !noise.ignores_weights;
  if (searching || noise.ignores_weights)
    noise.excess = shared * (plain ? 1.0 : long_run / weight / to_weighted);
  return noise;
}

}  // namespace fastcurve::core
