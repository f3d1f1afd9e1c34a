#include "inference/level.hpp"

#include <algorithm>
#include <cmath>

#include "fastcurve/core/piecewise.hpp"
#include "linalg/band.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::core {
namespace {

constexpr double kMostLevelBins = 64.0;
// The logarithm of a mean square of this many values is nearly normal, and loses little.
constexpr double kLeastBinFreedom = 6.0;
// A stretch without noise counts as this share of the mean square.
constexpr double kLeastLevelShare = 1e-8;
// In units of chi-squared: a degree of freedom costs a little more than Akaike's 2, and a step also
// pays for the search for its place.
constexpr double kSmoothCharge = 3.0;
constexpr double kStepCharge = 12.0;

struct LogBins {
  std::vector<double> x;
  std::vector<double> value;      // the log of the mean square, without its bias
  std::vector<double> precision;  // of that
};

LogBins log_bins(const std::vector<LevelReading>& readings) {
  double freedom = 0.0;
  double squares = 0.0;
  for (const LevelReading& reading : readings) {
    freedom += reading.freedom;
    squares += reading.freedom * reading.square;
  }
  const double count = std::clamp(std::floor(freedom / kLeastBinFreedom), 4.0, kMostLevelBins);
  // Off any whole number, so that rounding cannot move a reading to another bin.
  const double wanted = freedom / count * (1.0 - 1e-7);
  LogBins bins;
  LevelReading bin{0.0, 0.0, 0.0};
  double passed = 0.0;
  double next = wanted;
  for (const LevelReading& reading : readings) {
    bin.freedom += reading.freedom;
    const double share = reading.freedom / bin.freedom;
    bin.x = std::min(reading.x, bin.x * (1.0 - share) + reading.x * share);
    bin.square += (reading.square - bin.square) * share;
    passed += reading.freedom;
    if (passed < next && &reading != &readings.back()) continue;
    const double f = std::max(bin.freedom, 1.0);
    bins.x.push_back(bins.x.empty() ? bin.x : std::max(bin.x, bins.x.back()));
    bins.value.push_back(std::log(std::max(bin.square, kLeastLevelShare * squares / freedom)) +
                         (1.0 + 1.0 / (3.0 * f)) / f);
    bins.precision.push_back(f * f / (2.0 * f + 2.0));
    bin = {0.0, 0.0, 0.0};
    next = (std::floor(passed / wanted) + 1.0) * wanted;
  }
  return bins;
}

/// Heavy tails scatter the bins more than normal noise would, which second differences show.
void allow_for_tails(LogBins& bins) {
  constexpr std::size_t kLeastBins = 12;
  constexpr double kMedianSquare = 0.455;  // of a normal value
  if (bins.x.size() < kLeastBins) return;
  std::vector<double> squares;
  for (std::size_t j = 1; j + 1 < bins.x.size(); ++j) {
    const double bend = bins.value[j - 1] - 2.0 * bins.value[j] + bins.value[j + 1];
    const auto& p = bins.precision;
    squares.push_back(bend * bend / (1.0 / p[j - 1] + 4.0 / p[j] + 1.0 / p[j + 1]));
  }
  const auto middle = squares.begin() + static_cast<std::ptrdiff_t>(squares.size() / 2);
  std::nth_element(squares.begin(), middle, squares.end());
  for (double& precision : bins.precision) precision /= std::max(1.0, *middle / kMedianSquare);
}

struct LogLevel {
  std::vector<double> value;
  double edf = 0.0;
  double cost = HUGE_VAL;
};

/// Whittaker's smoother on second differences.
LogLevel smooth_logs(const LogBins& bins, double penalty) {
  const std::size_t count = bins.x.size();
  Band band(count, 3);
  for (std::size_t j = 0; j < count; ++j) {
    band.add(j, {bins.precision[j], {1.0}, bins.value[j]});
    if (j + 2 < count) band.add(j, {penalty, {1.0, -2.0, 1.0}, 0.0});
  }
  LogLevel level{band.solve(), 0.0, 0.0};
  level.value.resize(count);
  band.covariance_factors([&](std::size_t j, const BandBlock& factor) {
    const BandRow& row = factor[0];
    level.edf += bins.precision[j] * (row[0] * row[0] + row[1] * row[1] + row[2] * row[2]);
    const double miss = bins.value[j] - level.value[j];
    level.cost += bins.precision[j] * miss * miss;
  });
  level.cost += kSmoothCharge * level.edf;
  return level;
}

/// The best partition into flat stretches, by dynamic programming.
LogLevel step_logs(const LogBins& bins) {
  const std::size_t count = bins.x.size();
  struct Last {
    double cost;
    std::size_t start;
    double mean;
  };
  std::vector<Last> best(count + 1, {HUGE_VAL, 0, 0.0});
  best[0].cost = kSmoothCharge - kStepCharge;
  for (std::size_t end = 1; end <= count; ++end) {
    double weight = 0.0;
    double sum = 0.0;
    double squares = 0.0;
    for (std::size_t start = end; start-- > 0;) {
      const double d = bins.value[start] - bins.value[end - 1];
      weight += bins.precision[start];
      sum += bins.precision[start] * d;
      squares += bins.precision[start] * d * d;
      const double mean = sum / weight;
      const double cost = best[start].cost + kStepCharge + squares - sum * mean;
      if (cost < best[end].cost) best[end] = {cost, start, bins.value[end - 1] + mean};
    }
  }
  LogLevel level{std::vector<double>(count), -1.0, best[count].cost};
  for (std::size_t end = count; end > 0; end = best[end].start) {
    for (std::size_t j = best[end].start; j < end; ++j) level.value[j] = best[end].mean;
    level.edf += 2.0;
  }
  return level;
}

}  // namespace

NoiseLevel fit_level(const std::vector<LevelReading>& readings, Interval domain) {
  constexpr double kPenaltyStep = 8.0;
  LogBins bins = log_bins(readings);
  allow_for_tails(bins);
  const std::size_t count = bins.x.size();
  LogLevel best = step_logs(bins);
  const double typical = bins.precision[count / 2];
  double ratio = std::pow(static_cast<double>(count), 4);
  while (count > 2 && ratio > 0.01) {
    LogLevel smooth = smooth_logs(bins, ratio * typical);
    ratio /= kPenaltyStep;
    if (smooth.cost < best.cost) best = std::move(smooth);
  }

  // The ends lie half a bin beyond the outer centres. A step next to them does not go on.
  const auto beyond = [&](std::size_t end, std::size_t next, std::size_t third) {
    const double outer = best.value[end] - best.value[next];
    const double inner = best.value[next] - best.value[third];
    return best.value[end] + 0.5 * std::clamp(outer, std::min(0.0, inner), std::max(0.0, inner));
  };
  std::vector<double> x{std::min(domain.lower, bins.x.front())};
  std::vector<double> values{count > 2 ? beyond(0, 1, 2) : best.value.front()};
  x.insert(x.end(), bins.x.begin(), bins.x.end());
  values.insert(values.end(), best.value.begin(), best.value.end());
  x.push_back(std::max(domain.upper, bins.x.back()));
  values.push_back(count > 2 ? beyond(count - 1, count - 2, count - 3) : best.value.back());
  if (x[0] == x[1]) values[0] = values[1];
  if (x[count + 1] == x[count]) values[count + 1] = values[count];
  for (double& value : values) value = std::exp(0.5 * value);

  std::vector<double> at;
  at.reserve(readings.size());
  for (const LevelReading& reading : readings) at.push_back(reading.x);
  std::vector<double> fitted(at.size());
  const std::shared_ptr<const Curve> line = held_line(x, values);
  line->evaluate_tile(at.data(), at.size(), fitted.data());
  double ratios = 0.0;
  double freedom = 0.0;
  for (std::size_t i = 0; i < at.size(); ++i) {
    ratios += readings[i].freedom * readings[i].square / (fitted[i] * fitted[i]);
    freedom += readings[i].freedom;
  }
  return {scaled_line(*line, std::sqrt(ratios / freedom)), best.edf};
}

std::shared_ptr<const Curve> held_line(const std::vector<double>& x,
                                       const std::vector<double>& values) {
  const double scale = unit_scale(0.5 * x.back() - 0.5 * x.front());
  Pieces pieces{1, {}, {x.front()}, {values.front(), 0.0}, scale};
  for (std::size_t j = 0; j < x.size(); ++j) {
    const bool last = j + 1 == x.size();
    if (!last && x[j + 1] <= x[j]) continue;
    const double slope =
        last ? 0.0 : (values[j + 1] - values[j]) / (x[j + 1] * scale - x[j] * scale);
    pieces.breaks.push_back(x[j]);
    pieces.origins.push_back(x[j]);
    pieces.coef.insert(pieces.coef.end(), {values[j], std::isfinite(slope) ? slope : 0.0});
  }
  return std::make_shared<PiecewisePolynomial>(std::move(pieces), Interval{x.front(), x.back()});
}

std::shared_ptr<const Curve> scaled_line(const Curve& line, double factor) {
  Pieces pieces = static_cast<const PiecewisePolynomial&>(line).pieces();
  for (double& value : pieces.coef) value *= factor;
  return std::make_shared<PiecewisePolynomial>(std::move(pieces), line.domain());
}

}  // namespace fastcurve::core
