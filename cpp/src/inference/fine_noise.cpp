// Third differences of block means cancel a smooth curve, and trimming removes jumps and peaks.
// What is left at the finest scales is noise.
#include "inference/fine_noise.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "inference/level.hpp"
#include "inference/places.hpp"
#include "inference/scales.hpp"
#include "linalg/scaling.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

// Third differences of single points overlap, so that this many are worth one independent value.
constexpr double kDifferenceOverlap = 2.31;
// Values beyond three deviations are trimmed, which leaves this share of a normal variance, and
// this share of the degrees of freedom.
constexpr double kTrimmedAbove = 9.0;
constexpr double kTrimmedShare = 0.9733;
constexpr double kTrimmedEfficiency = 0.85;
// The rounding of y itself, which is below 2.
constexpr double kLeastFineVariance = 0x1p-106;
// A memory beyond this share of the data is a trend, unless the user knows better.
constexpr double kLongestMemoryShare = 1.0 / 25.0;
constexpr double kLongestToldShare = 1.0 / 8.0;

/// Means of equally many neighbouring places, and their variances for noise of variance 1.
struct Blocks {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> spread;
  std::vector<std::size_t> starts;  // of the runs, and the end of the last

  /// Joins each block with the one `apart` further on, and keeps every `step`th.
  Blocks joined(std::size_t apart, std::size_t step) const {
    Blocks next{std::vector<double>(x.size()),
                std::vector<double>(x.size()),
                std::vector<double>(x.size()),
                {0}};
    std::size_t count = 0;
    for (std::size_t run = 0; run + 1 < starts.size(); ++run) {
      for (std::size_t i = starts[run]; i + apart < starts[run + 1]; i += step, ++count) {
        const std::size_t j = i + apart;
        const double share = spread[i] / (spread[i] + spread[j]);
        next.x[count] = x[i] + share * (x[j] - x[i]);
        next.y[count] = y[i] + share * (y[j] - y[i]);
        next.spread[count] = share * spread[j];
      }
      next.starts.push_back(count);
    }
    for (auto* column : {&next.x, &next.y, &next.spread}) column->resize(count);
    return next;
  }
};

struct Differences {
  std::vector<double> squares;  // each over its variance
  std::vector<double> spread;   // that variance
};

/// Third divided differences of blocks that lie `apart` from each other.
Differences third_differences(const Blocks& blocks, std::size_t apart) {
  Differences found{std::vector<double>(blocks.x.size()), std::vector<double>(blocks.x.size())};
  std::size_t count = 0;
  for (std::size_t run = 0; run + 1 < blocks.starts.size(); ++run) {
    const std::size_t begin = blocks.starts[run];
    const std::size_t length = blocks.starts[run + 1] - begin;
    if (length <= 3 * apart) continue;
    const double* x = blocks.x.data() + begin;
    const double* y = blocks.y.data() + begin;
    const double* v = blocks.spread.data() + begin;
    double* __restrict squares = found.squares.data() + count;
    double* __restrict spread = found.spread.data() + count;
    for (std::size_t i = 0; i < length - 3 * apart; ++i) {
      const std::size_t j = i + apart;
      const std::size_t k = j + apart;
      const std::size_t l = k + apart;
      const double unit = 1.0 / (x[l] - x[i]);
      const double a = (x[j] - x[i]) * unit;
      const double b = (x[k] - x[j]) * unit;
      const double c = (x[l] - x[k]) * unit;
      const double c0 = b * c * (b + c);
      const double c1 = c * (a + b);
      const double c2 = a * (b + c);
      const double c3 = a * b * (a + b);
      const double d = c1 * (y[j] - y[i]) - c2 * (y[k] - y[i]) + c3 * (y[l] - y[i]);
      const double variance = c0 * c0 * v[i] + c1 * c1 * v[j] + c2 * c2 * v[k] + c3 * c3 * v[l];
      const double square = d * d / variance;
      squares[i] = square < HUGE_VAL ? square : 0.0;
      spread[i] = variance;
    }
    count += length - 3 * apart;
  }
  found.squares.resize(count);
  found.spread.resize(count);
  return found;
}

double mean_of(const std::vector<double>& values) {
  double sum = 0.0;
  for (const double value : values) sum += value;
  return sum / static_cast<double>(values.size());
}

/// The variance of the normal part of some values, from their squares; at least `least`.
double trimmed_variance(const double* squares, std::size_t n, double least) {
  constexpr std::size_t kMostSampled = 63;
  constexpr int kRounds = 3;
  std::array<double, kMostSampled> sample;
  const std::size_t count = std::min(n, kMostSampled);
  for (std::size_t i = 0; i < count; ++i) sample[i] = squares[(2 * i + 1) * n / (2 * count)];
  std::nth_element(sample.begin(), sample.begin() + count / 2, sample.begin() + count);
  // Twice what the median gives, so that the rounds come down to the answer.
  double variance = std::max(least, 4.4 * sample[count / 2]);
  for (int round = 0; round < kRounds; ++round) {
    const double most = kTrimmedAbove * variance;
    std::array<double, 4> sum{};
    std::array<double, 4> kept{};
    const auto take = [&](std::size_t lane, double square) {
      sum[lane] += square <= most ? square : 0.0;
      kept[lane] += square <= most ? 1.0 : 0.0;
    };
    for (std::size_t i = 0; i + 4 <= n; i += 4) {
      for (std::size_t lane = 0; lane < 4; ++lane) take(lane, squares[i + lane]);
    }
    for (std::size_t i = n - n % 4; i < n; ++i) take(0, squares[i]);
    const double all = std::max(1.0, kept[0] + kept[1] + kept[2] + kept[3]);
    variance = std::max(least, (sum[0] + sum[1] + sum[2] + sum[3]) / all / kTrimmedShare);
  }
  return variance;
}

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

/// The level of the finest differences, if the trimmed variances of their stretches clearly differ.
std::shared_ptr<const Curve> fine_level(const Places& places, const std::vector<double>& squares,
                                        double least, Interval domain) {
  constexpr std::size_t kLeastStretch = 16;
  constexpr std::size_t kMostStretches = 32;
  const std::size_t count = std::min(kMostStretches, squares.size() / kLeastStretch);
  if (count < 4) return nullptr;
  const double freedom = static_cast<double>(squares.size()) / static_cast<double>(count) *
                         kTrimmedEfficiency / kDifferenceOverlap;
  std::vector<LevelReading> readings;
  std::vector<double> logs;
  for (std::size_t j = 0; j < count; ++j) {
    const std::size_t begin = j * squares.size() / count;
    const std::size_t end = (j + 1) * squares.size() / count;
    readings.push_back({places.all[(2 * j + 1) * places.all.size() / (2 * count)].x,
                        trimmed_variance(squares.data() + begin, end - begin, least), freedom});
    logs.push_back(std::log(readings.back().square));
  }
  const double mean = mean_of(logs);
  simd::LevelTest<double> test;
  double scatter = 0.0;
  for (std::size_t j = 0; j < count; ++j) {
    test.add(logs[j] - mean, static_cast<double>(j) + 0.5);
    if (j > 0) scatter += 0.5 * (logs[j] - logs[j - 1]) * (logs[j] - logs[j - 1]);
  }
  const auto n = static_cast<double>(count);
  const double expected = 2.0 * (freedom + 1.0) / (freedom * freedom) + 0.01;
  const double variance = std::clamp(scatter / (n - 1.0), expected, 3.0 * expected);
  return test.evidence(n, variance) > 1.0 ? fit_level(readings, domain).curve : nullptr;
}

/// The trimmed variances of the differences of blocks of 1, 2, 4, ... places.
std::vector<ScaleVariance> variances_by_scale(Blocks blocks, const std::vector<double>& finest,
                                              double least) {
  constexpr std::size_t kLeastDifferences = 10;
  const auto scale_of = [&](const std::vector<double>& squares, double overlap) {
    return ScaleVariance{trimmed_variance(squares.data(), squares.size(), least),
                         static_cast<double>(squares.size()) * kTrimmedEfficiency / overlap};
  };
  std::vector<ScaleVariance> scales{scale_of(finest, kDifferenceOverlap)};
  // From here on each block overlaps the next by half.
  for (blocks = blocks.joined(1, 1);; blocks = blocks.joined(2, 2)) {
    const Differences found = third_differences(blocks, 2);
    if (found.squares.size() < kLeastDifferences) return scales;
    scales.push_back(scale_of(found.squares, 1.25 * kDifferenceOverlap));
  }
}

/// The places in a form for differences, with the weights believed or, if `hypothesis` is 1, not.
Blocks single_blocks(const Places& places, int hypothesis, Interval domain) {
  const double unit = unit_scale(0.5 * domain.upper - 0.5 * domain.lower);
  Blocks blocks{{}, {}, {}, places.starts};
  for (auto* column : {&blocks.x, &blocks.y, &blocks.spread}) column->resize(places.all.size());
  for (std::size_t i = 0; i < places.all.size(); ++i) {
    blocks.x[i] = places.all[i].x * unit;
    blocks.y[i] = places.all[i].y;
    blocks.spread[i] = places.all[i].spread[hypothesis];
  }
  return blocks;
}

/// Divides the level out of the blocks, and returns its mean square.
double level_out(const Curve& level, const Places& places, Blocks& blocks) {
  std::vector<double> x(places.all.size());
  std::vector<double> values(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = places.all[i].x;
  level.evaluate_tile(x.data(), x.size(), values.data());
  for (double& value : values) value *= value;
  const double mean = mean_of(values);
  for (std::size_t i = 0; i < x.size(); ++i) blocks.spread[i] *= values[i] / mean;
  return mean;
}

}  // namespace

FineNoise read_noise(const Rows& rows, const Survey& found, NoiseMode mode) {
  FineNoise noise;
  if (found.n == 0) return noise;
  const Weighting weighting = rows.data().weighting;
  if (weighting == Weighting::sigma && mode == NoiseMode::automatic) mode = NoiseMode::independent;
  const bool searching = mode != NoiseMode::independent;
  const Places places = gather_places(rows, found);

  Blocks blocks = single_blocks(places, 0, found.x);
  Differences finest = third_differences(blocks, 1);
  if (searching && weighting == Weighting::weights && !finest.squares.empty()) {
    Blocks unweighted = single_blocks(places, 1, found.x);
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
      noise.level = fine_level(places, finest.squares, least, found.x);
    }
    if (noise.level) {
      noise.level =
          scaled_line(*noise.level, 1.0 / std::sqrt(level_out(*noise.level, places, blocks)));
      finest = third_differences(blocks, 1);
    }
    const std::vector<ScaleVariance> scales =
        variances_by_scale(std::move(blocks), finest.squares, least);
    const double distinct = static_cast<double>(found.n) / count * places.all.size();
    const double share = mode == NoiseMode::correlated ? kLongestToldShare : kLongestMemoryShare;
    between =
        explain_scales(scales, std::min(share * distinct, std::ldexp(2.0, scales.size())), mode);
    noise.freedom = scales[0].freedom;
    untrimmed = std::max(1.0, mean_of(finest.squares) / scales[0].variance) * between.variance;
  }

  // Replicates show the noise free of any signal. Their means may scatter more, by noise that they
  // share, but only a second scale can tell that from signal.
  double variance = between.variance;
  double shared = 1.0;
  noise.confirmed = between.scales > 1;
  if (places.within_freedom > 0.0) {
    constexpr double kAmpleFreedom = 12.0;
    const double own = std::max(least, places.within[hypothesis] / places.within_freedom);
    const double gap = std::log(between.variance / own);
    const bool differ =
        noise.freedom > 0.0 &&
        gap * gap > simd::kClearScore * (2.0 / noise.freedom + 2.0 / places.within_freedom);
    const bool ample = places.within_freedom >= std::min(kAmpleFreedom, noise.freedom);
    if (differ && gap > 0.0 && between.scales > 2 && searching) {
      const auto means = static_cast<double>(places.all.size());
      variance = (own * places.within_freedom + between.variance * means) /
                 (places.within_freedom + means);
      shared = between.variance / variance;
    } else if (ample && (noise.freedom < kAmpleFreedom || (differ && gap > 0.0))) {
      variance = own;
      between.memory = {};
      noise.level = nullptr;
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
  noise.rows_per_x = count / static_cast<double>(places.all.size());
  noise.original_share = 1.0 - places.copies / count;
  const bool plain = places.copies == 0.0 && !noise.ignores_weights;
  if (searching) noise.excess = shared * (plain ? 1.0 : long_run / weight / to_weighted);
  return noise;
}

}  // namespace fastcurve::core
