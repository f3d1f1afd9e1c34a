#include "inference/wander.hpp"

#include <algorithm>
#include <cmath>

#include "inference/fine_noise.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::core {
namespace {

using simd::kRungs;
using simd::kShares;

// Of a typical cell mean's variance. A trace of white noise keeps the covariance definite.
constexpr std::array<double, kShares> kWanderShares{1.0 - 1e-6, 0.7, 0.35, 0.1};
// In units of chi-squared, for two sources of noise where one might do.
constexpr double kBlendCharge = 2.5;
// The means are read in at most so many cells, and in at least so many when they are merged up to
// the length of the memory. A freer curve takes more.
constexpr double kMostLadderCells = 256.0;
constexpr double kLeastLadderCells = 64.0;
constexpr double kCellsPerFreedom = 6.0;
// The candidates' spread is mostly upwards, and has raised their mean already, so only this share
// of it goes into Student's t. benchmarks/band_coverage.py measures the result.
constexpr double kSpreadShare = 0.75;
// Candidates less likely than this, beside the best, are dropped.
constexpr double kLeastLogLikelihood = -10.0;

/// Readings in a row, on an axis from 0 to 1.
struct Span {
  double first;
  double last;
  double count;
  double effective;
  std::array<double, simd::kLadderColumns> sums;  // of the columns, times `effective`
};

/// A cell's points are taken to fill the room up to its nearer neighbour.
std::vector<Span> spans_of(const std::vector<CellReading>& readings) {
  const double lower = readings.front().x;
  const double scale = unit_scale(0.5 * readings.back().x - 0.5 * lower);
  const double stretch = 1.0 / std::max(readings.back().x * scale - lower * scale, 0x1p-500);
  const auto place = [&](std::size_t i) {
    return (readings[i].x * scale - lower * scale) * stretch;
  };
  std::vector<Span> spans(readings.size());
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const CellReading& reading = readings[i];
    const double at = place(i);
    double half = 0.0;
    if (reading.count > 1.0) {
      const double room =
          std::min(i > 0 ? at - place(i - 1) : 1.0, i + 1 < spans.size() ? place(i + 1) - at : 1.0);
      half = 0.5 * room * (1.0 - 1.0 / reading.count);
    }
    const double constant = reading.effective / reading.deviation;
    spans[i] = {at - half,
                at + half,
                reading.count,
                reading.effective,
                {reading.effective * reading.mean, constant, constant * at}};
  }
  return spans;
}

/// Into about this many, of equally many parts.
std::vector<Span> merged_spans(const std::vector<Span>& spans, double wanted) {
  const auto parts =
      static_cast<std::size_t>(std::ceil(static_cast<double>(spans.size()) / wanted - 0.1));
  std::vector<Span> merged;
  merged.reserve(spans.size());
  for (std::size_t i = 0; i < spans.size(); ++i) {
    if (parts <= 1 || i % parts == 0) {
      merged.push_back(spans[i]);
      continue;
    }
    Span& span = merged.back();
    span.last = spans[i].last;
    span.count += spans[i].count;
    span.effective += spans[i].effective;
    for (int j = 0; j < simd::kLadderColumns; ++j) span.sums[j] += spans[i].sums[j];
  }
  return merged;
}

/// In units of the mean distance between two of the n points.
std::vector<simd::TrackCell> track_of(const std::vector<Span>& spans, double n, bool by_rank) {
  std::vector<simd::TrackCell> track(spans.size());
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const Span& span = spans[i];
    track[i] = {span.count, 1.0, 1.0};
    if (by_rank) continue;
    if (span.count > 1.0) track[i].step = n * (span.last - span.first) / (span.count - 1.0);
    if (i > 0) track[i].gap = n * std::max(0.0, span.first - spans[i - 1].last);
  }
  return track;
}

double length_of(const simd::TrackCell& cell) { return cell.gap + cell.step * (cell.count - 1.0); }

/// Whether distances in x differ enough from those in ranks to be worth a ladder of their own.
bool is_uneven(const std::vector<simd::TrackCell>& track) {
  double departure = 0.0;
  for (const simd::TrackCell& cell : track)
    departure += std::abs(length_of(cell) / cell.count - 1.0);
  return departure > 0.2 * static_cast<double>(track.size());
}

/// What the correlation of neighbouring means implies, if it fades geometrically.
double inflation_by_neighbours(const std::vector<Span>& spans) {
  double sums = 0.0;
  double differences = 0.0;
  for (std::size_t i = 1; i < spans.size(); ++i) {
    const double a = spans[i - 1].sums[0] / spans[i - 1].effective;
    const double b = spans[i].sums[0] / spans[i].effective;
    sums += (a + b) * (a + b);
    differences += (a - b) * (a - b);
  }
  return sums / differences;
}

struct Rung {
  std::size_t axis;
  int index;
  double log_likelihood;
  double log_variance;  // of a typical coefficient, up to a factor that all share
  double inflation;     // of that, over what independent cells would give
  double white;
  double wander;
};

/// Adds the candidates along one axis, and returns their rates.
std::array<double, kRungs> climb(const std::vector<Span>& spans,
                                 const std::vector<simd::TrackCell>& track, double n, double edf,
                                 std::size_t axis, std::vector<Rung>& rungs) {
  const auto cells = static_cast<double>(spans.size());
  const double each = n / cells;
  double effective = 0.0;
  for (const Span& span : spans) effective += span.effective / cells;
  std::vector<double> spread(spans.size());
  std::vector<double> columns(spans.size() * simd::kLadderColumns);
  std::vector<double> lengths(spans.size());
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const double inverse = 1.0 / spans[i].effective;
    spread[i] = effective * inverse;
    lengths[i] = length_of(track[i]);
    for (int j = 0; j < simd::kLadderColumns; ++j)
      columns[i * simd::kLadderColumns + j] = spans[i].sums[j] * inverse;
  }
  const auto quartile = lengths.begin() + static_cast<std::ptrdiff_t>(lengths.size() / 4);
  std::nth_element(lengths.begin(), quartile, lengths.end());
  // A longer memory than the curve's own reach leaves no trace in the residuals.
  const double longest = n / std::max(2.0, edf);
  const double shortest =
      std::clamp(std::max(0.04, 0.3 / each) * *quartile, 1e-9 * longest, longest);
  const double ratio = std::pow(longest / shortest, 1.0 / (kRungs - 1));

  simd::LadderTask task{track.data(), spread.data(), columns.data(), spans.size(), {}, {}, {}};
  std::array<double, kRungs> rates{};
  std::array<double, kRungs> long_run{};  // of a typical cell, over its variance
  for (int k = 0; k < kRungs; ++k) {
    task.rates[k] = rates[k] = k == 0 ? 1.0 / shortest : rates[k - 1] / ratio;
    const double own = Memory{Memory::Kind::fading, 1.0 / rates[k]}.inflation(each);
    long_run[k] = 1.0 / (std::tanh(0.5 * rates[k]) * own);
    for (int s = 0; s < kShares; ++s) {
      task.white[s] = 1.0 - kWanderShares[s];
      task.wander[s][k] = kWanderShares[s] * each / own;
    }
  }
  simd::LadderSums sums;
  FASTCURVE_WIDEST(simd::noise_kernels).climb_ladder(task, sums);

  // The constant and the slope are removed exactly. Any further term j of the curve counts as a
  // wave of j half periods, whose variance is the spectrum there.
  constexpr int kWaves = 4;
  const bool sloped = edf > 1.5;
  const double further = std::max(0.0, edf - 2.0);
  for (int s = 0; s < kShares; ++s) {
    for (int k = 0; k < kRungs; ++k) {
      const double t = 1.0 / (rates[k] * n);
      const auto spectrum = [&](double damping) {
        return task.white[s] + kWanderShares[s] * long_run[k] / (1.0 + damping);
      };
      const auto wave = [&](double j) { return spectrum(9.87 * j * j * t * t + 2.0 * t); };
      const auto gram = [&](int entry) { return sums.gram[entry][s][k]; };
      const double constant = gram(2);
      const double slope = sloped ? gram(5) - gram(4) * gram(4) / constant : 1.0;
      const double tilt = sloped ? gram(3) - gram(4) * gram(1) / constant : 0.0;
      const double scale =
          (gram(0) - gram(1) * gram(1) / constant - tilt * tilt / slope) / (cells - edf);
      double deviance =
          sums.log_determinant[s][k] + (cells - edf) * std::log(scale) + std::log(constant * slope);
      if (further > 0.0) {
        double waves = 1.0;
        for (int j = 0; j < kWaves; ++j) waves *= wave(1.5 + further * (j + 0.5) / kWaves);
        deviance += further * std::log(constant * wave(0.0) / std::sqrt(std::sqrt(waves)));
      }
      const double typical = sloped ? wave(0.5 * edf) / wave(1.0) / slope : 1.0 / constant;
      if (!std::isfinite(deviance)) continue;
      // Steeper than Jeffreys' prior, as Student's t allows for a longer memory too.
      deviance += 1.8 * std::log1p(t * cells) + (s > 0 ? kBlendCharge : 0.0);
      rungs.push_back({axis, k, -0.5 * deviance, std::log(scale * typical), wave(0.5 * edf),
                       scale * task.white[s] * effective, scale * task.wander[s][k]});
    }
  }
  return rates;
}

/// Averages the candidates' covariances so that the logarithms of their variances are averaged.
/// Returns the mean inflation.
double average_rungs(std::vector<Rung>& rungs, double freedom, Mixture& mixture) {
  double best = -HUGE_VAL;
  for (const Rung& rung : rungs) best = std::max(best, rung.log_likelihood);
  const auto unlikely = [&](const Rung& rung) {
    return rung.log_likelihood - best < kLeastLogLikelihood;
  };
  rungs.erase(std::remove_if(rungs.begin(), rungs.end(), unlikely), rungs.end());
  double total = 0.0;
  double mean = 0.0;
  double log_inflation = 0.0;
  for (const Rung& rung : rungs) {
    const double likelihood = std::exp(rung.log_likelihood - best);
    total += likelihood;
    mean += likelihood * rung.log_variance;
    log_inflation += likelihood * std::log(rung.inflation);
  }
  mean /= total;
  double spread = 2.0 / freedom;
  mixture.white = 0.0;
  for (const Rung& rung : rungs) {
    const double share = std::exp(rung.log_likelihood - best) / total;
    const double gap = mean - rung.log_variance;
    const double amount = share * std::exp(gap);
    spread += kSpreadShare * share * gap * gap;
    mixture.white += amount * rung.white;
    mixture.wanders[rung.axis].amounts[rung.index] += amount * rung.wander;
  }
  mixture.freedom = std::max(1.0, 2.0 / spread);
  return std::exp(log_inflation / total);
}

}  // namespace

Mixture fit_mixture(const std::vector<CellReading>& readings, double edf) {
  const std::vector<Span> all = spans_of(readings);
  double n = 0.0;
  for (const Span& span : all) n += span.count;
  Mixture mixture;
  const auto weigh = [&](const std::vector<Span>& spans) {
    std::vector<Rung> rungs;
    rungs.reserve(2 * kRungs * kShares);
    mixture = {};
    for (const bool by_rank : {true, false}) {
      const std::vector<simd::TrackCell> track = track_of(spans, n, by_rank);
      if (!by_rank && !is_uneven(track)) break;
      mixture.wanders.push_back({{}, climb(spans, track, n, edf, by_rank ? 0 : 1, rungs), {}});
    }
    const double freedom = static_cast<double>(spans.size()) - edf;
    return rungs.empty() ? 1.0 : average_rungs(rungs, freedom, mixture);
  };
  const std::vector<Span> spans =
      merged_spans(all, std::max(kMostLadderCells, kCellsPerFreedom * edf));
  // In cells as long as the memory, it no longer matters in what way the noise forgets.
  const auto cells = static_cast<double>(spans.size());
  const double fewest = std::max(kLeastLadderCells, kCellsPerFreedom * edf);
  const double first_guess = inflation_by_neighbours(spans);
  const double fewer = std::max(
      fewest, 2.0 * cells / (first_guess > 2.0 * cells / fewest ? first_guess : weigh(spans)));
  if (1.5 * fewer < cells || mixture.wanders.empty()) weigh(merged_spans(all, fewer));
  for (std::size_t axis = 0; axis < mixture.wanders.size(); ++axis) {
    mixture.wanders[axis].track = track_of(all, n, axis == 0);
  }
  // Correlation only adds to an error, even where a penalty has left a trend in the residuals.
  double long_run = mixture.white;
  for (const Wander& wander : mixture.wanders) {
    for (int k = 0; k < kRungs; ++k) {
      if (wander.amounts[k] == 0.0) continue;
      long_run += wander.amounts[k] * Memory{Memory::Kind::fading, 1.0 / wander.rates[k]}.inflation(
                                          n / std::max(1.0, edf));
    }
  }
  mixture.white += std::max(0.0, 1.0 - long_run);
  return mixture;
}

}  // namespace fastcurve::core
