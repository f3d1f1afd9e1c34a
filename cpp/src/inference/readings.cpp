#include "inference/readings.hpp"

#include <algorithm>
#include <cmath>

#include "inference/fine_noise.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

struct ReadingTotals {
  double effective = 0.0;
  double square = 0.0;  // the mean over all points
  double size = 0.0;

  explicit ReadingTotals(const std::vector<CellReading>& readings) {
    for (const CellReading& reading : readings) {
      effective += reading.effective;
      square += reading.effective * reading.square;
      size += reading.effective * reading.size;
    }
    square /= effective;
    size /= effective;
  }
};

/// The covariance of the means that lie `lag` cells apart.
double covariance_of_means(const std::vector<CellReading>& readings, std::size_t lag) {
  double sum = 0.0;
  double weight = 0.0;
  for (std::size_t i = lag; i < readings.size(); ++i) {
    const double pair = std::min(readings[i].effective, readings[i - lag].effective);
    sum += pair * readings[i].mean * readings[i - lag].mean;
    weight += pair;
  }
  return weight > 0.0 ? sum / weight : 0.0;
}

/// The analysis of variance, with Wilson and Hilferty's normal score for its ratio.
bool means_scatter(const std::vector<CellReading>& readings, double edf) {
  double between = 0.0;
  double expected = 0.0;
  double variance = 0.0;
  for (const CellReading& reading : readings) {
    if (reading.count == 1.0) continue;
    between += reading.effective * reading.mean * reading.mean;
    expected += reading.square;
    variance += 2.0 * reading.square * reading.square * (1.0 - 1.0 / reading.effective);
  }
  const auto cells = static_cast<double>(readings.size());
  if (!(variance > 0.0 && cells >= edf + 1.0)) return false;
  const double left = 1.0 - edf / cells;
  const double spread = variance / (expected * expected * left) / 9.0;
  const double rise = std::cbrt(between / (expected * left)) - 1.0 + spread;
  return rise > 0.0 && rise * rise > simd::kClearScore * spread;
}

}  // namespace

void CellReading::divide(double factor) {
  const double inverse = 1.0 / factor;
  mean *= inverse;
  square *= inverse * inverse;
  size *= inverse;
  deviation *= factor;
}

bool weights_mislead(const std::vector<ResidualCell>& cells) {
  simd::SizeSums<double> sums;
  double n = 0.0;
  for (const ResidualCell& cell : cells) {
    n += cell.count;
    sums = {sums.sizes + cell.sizes, sums.squares + cell.squares, sums.roots + cell.roots,
            sums.weights + cell.weight, sums.products + cell.weighted_sizes};
  }
  return sums.weight_evidence(n) > 1.0;
}

std::vector<CellReading> readings_of(const std::vector<ResidualCell>& cells, bool ignore_weights) {
  std::vector<CellReading> readings(cells.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const ResidualCell& cell = cells[i];
    const double share = 1.0 / cell.weight;
    if (ignore_weights) {
      const double effective =
          cell.count == 1.0 ? 1.0 : cell.weight * cell.weight / cell.weight_squares;
      readings[i] = {cell.x,
                     cell.count,
                     effective,
                     cell.sum * share,
                     cell.squares * share,
                     cell.weighted_sizes * share,
                     cell.weight,
                     1.0};
    } else {
      const double deviation = std::sqrt(cell.count * share);
      const double each = 1.0 / cell.count;
      readings[i] = {cell.x,
                     cell.count,
                     cell.count,
                     cell.sum * deviation * each,
                     cell.squares * each,
                     cell.sizes * each,
                     cell.weight,
                     deviation};
    }
  }
  return readings;
}

bool shows_correlation(const std::vector<CellReading>& readings, double edf) {
  simd::CorrelationTest<double> test;
  for (const CellReading& reading : readings) test.add(reading.mean * std::sqrt(reading.effective));
  return test.evidence() > 1.0 || means_scatter(readings, edf);
}

double overlap_of_squares(const std::vector<CellReading>& readings) {
  const ReadingTotals totals(readings);
  const auto cells = static_cast<double>(readings.size());
  const double each = totals.effective / cells;
  const double variance = covariance_of_means(readings, 0);
  const double within = neighbour_correlation(readings);
  // Twice the squared correlations at all lags; those in a cell fade geometrically.
  double overlap = 1.0 + std::min(2.0 * within * within / (1.0 - within * within),
                                  (each - 1.0) * within * within);
  for (std::size_t lag = 1; 2 * lag < readings.size(); lag *= 2) {
    const double covariance = covariance_of_means(readings, lag);
    if (covariance * covariance * cells < 4.0 * variance * variance) break;
    const double correlation = covariance / totals.square;
    overlap += 2.0 * each * std::max(1.0, 0.75 * lag) * correlation * correlation;
  }
  return overlap;
}

bool shows_level(const std::vector<CellReading>& readings, double overlap) {
  constexpr std::size_t kLeastNeighbours = 32;
  const ReadingTotals totals(readings);
  const auto cells = static_cast<double>(readings.size());
  const double offset = totals.effective == cells ? 0.0 : totals.size;
  simd::LevelTest<double> test;
  double rank = 0.0;
  double scatter = 0.0;
  const CellReading* before = readings.data();
  for (const CellReading& reading : readings) {
    test.add(reading.effective * (reading.size - offset), rank + 0.5 * reading.effective);
    rank += reading.effective;
    const double gap = reading.size - before->size;
    scatter +=
        gap * gap * reading.effective * before->effective / (reading.effective + before->effective);
    before = &reading;
  }
  double variance = overlap * std::max(totals.square - totals.size * totals.size,
                                       0.1 * totals.size * totals.size);
  // Neighbouring cells show what their sums may hide: tails, and a level that flickers.
  if (readings.size() >= kLeastNeighbours && totals.effective >= 2.0 * cells) {
    variance = std::max(variance, scatter / (cells - 1.0));
  } else {
    // Without them, a cell of very many points counts for no more than one of a few dozen.
    variance *= std::max(1.0, totals.effective / cells / kLeastNeighbours);
  }
  return test.evidence(totals.effective, variance) > 1.0;
}

double neighbour_correlation(const std::vector<CellReading>& readings) {
  constexpr double kLeast = 1e-6;
  constexpr int kHalvings = 24;
  const ReadingTotals totals(readings);
  const double next = covariance_of_means(readings, 1) / totals.square;
  const double own = covariance_of_means(readings, 0) / totals.square;
  const double count = totals.effective / static_cast<double>(readings.size());
  const auto clamped = [](double value) {
    return value > kLeast ? std::fmin(1.0 - kLeast, value) : kLeast;
  };
  if (count < 2.0) return clamped((next + std::max(0.0, count * own - 1.0) / 2.0) / count);
  const auto memory_for = [&](double variance) {
    double low = 0.0;
    double high = 1.0;
    for (int k = 0; k < kHalvings; ++k) {
      const double middle = 0.5 * (low + high);
      const Memory memory{Memory::Kind::fading, middle / (1.0 - middle) / (1.0 - middle)};
      (memory.inflation(count) < variance * count ? low : high) = middle;
    }
    return Memory{Memory::Kind::fading, high / (1.0 - low) / (1.0 - low)};
  };
  // What the next cell shares beyond that memory's reach is a slow wander.
  const Memory quick = memory_for(own);
  const double reached = (quick.inflation(2.0 * count) - quick.inflation(count)) / count;
  const double slow = clamped(next - reached);
  const double rest = std::exp(-1.0 / memory_for((own - slow) / (1.0 - slow)).length);
  return clamped(slow + (1.0 - slow) * rest);
}

}  // namespace fastcurve::core
