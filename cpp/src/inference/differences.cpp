#include "inference/differences.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fastcurve::core {
namespace {

// Values beyond three deviations are trimmed, which leaves this share of a normal variance.
constexpr double kTrimmedAbove = 9.0;
constexpr double kTrimmedShare = 0.9733;

}  // namespace

BlockMeans BlockMeans::joined(std::size_t apart, std::size_t step) const {
  BlockMeans next{std::vector<double>(x.size()),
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

void BlockMeans::cut_at_jumps(double least) {
  constexpr double kJumpSquare = 18.0;
  constexpr double kLoneness = 5.0;  // a spike or a steep flank has like steps beside it
  const std::size_t n = x.size();
  if (n < 4) return;
  std::vector<double> steps(n - 1);
  for (std::size_t i = 0; i + 1 < n; ++i) {
    steps[i] = (y[i + 1] - y[i]) * (y[i + 1] - y[i]) / (spread[i] + spread[i + 1]);
  }
  const double jump = kJumpSquare * trimmed_variance(steps.data(), steps.size(), least);
  for (std::size_t i = 1; i + 2 < n; ++i) {
    if (steps[i] > jump && steps[i] > kLoneness * std::max(steps[i - 1], steps[i + 1])) {
      starts.push_back(i + 1);
    }
  }
  std::sort(starts.begin(), starts.end());
}

Differences third_differences(const BlockMeans& blocks, std::size_t apart) {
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
    const double most = kTrimmedAbove * std::max(variance, 4.0 * least);  // a step of a grid stays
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

}  // namespace fastcurve::core
