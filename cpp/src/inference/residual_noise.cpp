#include "inference/residual_noise.hpp"

#include <algorithm>
#include <cmath>

#include "inference/fine_noise.hpp"
#include "inference/level.hpp"
#include "linalg/scaling.hpp"
#include "runtime/parallel.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

// Residuals below this share of y are the rounding of y and of the curve.
constexpr double kRoundingShare = 0x1p-48;

/// For one row in each cell, the very test that a batch runs in its lanes.
bool passes_gate(const std::vector<ResidualCell>& cells) {
  simd::NoiseGate<double> gate;
  for (const ResidualCell& cell : cells) gate.add(std::copysign(cell.sizes, cell.sum), cell.roots);
  return gate.evidence() > 1.0;
}

/// Fits the level, and divides the readings by it. Where it is below the curve's own error, of
/// about `curve_error`, the residuals are that error and no noise. So their means are shrunk there,
/// and the others grow to keep the mean square.
NoiseLevel level_readings(std::vector<CellReading>& readings, double overlap, double curve_error) {
  std::vector<LevelReading> squares(readings.size());
  std::vector<double> x(readings.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = readings[i].x;
    squares[i] = {x[i], readings[i].square, readings[i].effective / overlap};
  }
  const NoiseLevel level = fit_level(squares, {x.front(), x.back()});
  std::vector<double> values(x.size());
  level.curve->evaluate_tile(x.data(), x.size(), values.data());
  double kept = 0.0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    readings[i].divide(values[i]);
    const double shrink = std::min(1.0, values[i] / curve_error);
    readings[i].mean *= shrink;
    kept += shrink * shrink / static_cast<double>(x.size());
  }
  for (CellReading& reading : readings) reading.mean /= std::sqrt(kept);
  return level;
}

}  // namespace

std::optional<ResidualNoise> ResidualNoise::find(const ResidualCells& residuals, double edf,
                                                 NoiseMode mode, Weighting weighting) {
  const bool told = mode == NoiseMode::correlated;
  const bool known = weighting == Weighting::sigma;
  if (!told && (known || mode == NoiseMode::independent)) return std::nullopt;
  const std::vector<ResidualCell>& cells = residuals.cells;
  double n = 0.0;
  double weight = 0.0;
  double squares = 0.0;
  double lightest = HUGE_VAL;
  for (const ResidualCell& cell : cells) {
    n += cell.count;
    weight += cell.weight;
    squares += cell.squares;
    lightest = std::min(lightest, cell.weight_squares);
  }
  const double rounding = kRoundingShare * residuals.y_size;
  if (!(squares > weight * rounding * rounding && squares < HUGE_VAL && lightest > 0.0 &&
        n >= edf + 2.0 && (told || n >= simd::kLeastTestedRows))) {
    return std::nullopt;
  }
  const auto count = static_cast<double>(cells.size());
  if (!told && n == count && !passes_gate(cells)) return std::nullopt;

  ResidualNoise noise;
  NoiseModel& model = noise.model_;
  std::vector<CellReading>& readings = noise.readings_;
  noise.w_exponent_ = residuals.w_exponent;
  model.ignores_weights = weighting == Weighting::weights && weights_mislead(cells);
  readings = readings_of(cells, model.ignores_weights);
  const bool has_room = count >= edf + 1.0 && count > 1.0;
  bool correlated = has_room && (told || shows_correlation(readings, edf));
  const double overlap = correlated ? overlap_of_squares(readings) : 1.0;
  model.uneven = !known && n >= simd::kLeastTestedRows && shows_level(readings, overlap);
  if (!correlated && !model.uneven && !model.ignores_weights) return std::nullopt;

  double effective = 0.0;
  double mean_square = 0.0;
  for (const CellReading& reading : readings) {
    effective += reading.effective;
    mean_square += reading.effective * reading.square;
  }
  const double typical = std::sqrt(mean_square / effective);
  for (CellReading& reading : readings) reading.divide(typical);
  if (model.uneven) {
    const NoiseLevel level =
        level_readings(readings, overlap, std::min(1.0, 2.0 * std::sqrt(edf / n)));
    model.level = level.curve;
    model.freedom = std::max(1.0, effective / overlap / level.edf);
    correlated = correlated || (has_room && shows_correlation(readings, edf));
  } else if (model.ignores_weights) {
    model.level = held_line({readings.front().x}, {1.0});
  }
  const double s = std::sqrt(squares / (n - edf));
  for (CellReading& reading : readings) reading.deviation /= s;
  noise.mixture_.white = n / (n - edf);
  if (model.level) {
    const double unit = model.ignores_weights ? std::exp2(-0.5 * residuals.w_exponent) : 1.0;
    model.level = scaled_line(*model.level, typical / s * std::sqrt(noise.mixture_.white) * unit);
  }
  if (correlated) {
    model.correlation = neighbour_correlation(readings);
    noise.mixture_ = fit_mixture(readings, edf);
    model.freedom = std::min(model.freedom, noise.mixture_.freedom);
  }
  return noise;
}

ResidualNoise::Sandwich ResidualNoise::sandwich(Interval within, std::size_t width,
                                                const Columns& values) const {
  const auto below = [](const CellReading& reading, double x) { return reading.x < x; };
  const auto first = static_cast<std::size_t>(
      std::lower_bound(readings_.begin(), readings_.end(), within.lower, below) -
      readings_.begin());
  std::vector<double> x;
  for (std::size_t i = first; i < readings_.size() && readings_[i].x <= within.upper; ++i) {
    x.push_back(readings_[i].x);
  }
  const std::size_t n = x.size();
  const CellReading* readings = readings_.data() + first;
  Sandwich result{std::vector<double>(width * width), std::vector<double>(width * width)};
  if (n == 0) return result;

  std::vector<double> columns(n * width);  // (n, width): what each cell's mean adds to each sum
  std::vector<double> column(n);
  double largest = 0.0;
  for (std::size_t j = 0; j < width; ++j) {
    values(j, x.data(), n, column.data());
    for (std::size_t i = 0; i < n; ++i) {
      columns[i * width + j] = column[i] * readings[i].weight * readings[i].deviation;
      largest = std::max(largest, std::abs(columns[i * width + j]));
    }
  }
  for (double& value : columns) value *= unit_scale(largest);
  std::vector<double> half(n * width);
  std::vector<double> scratch(width * simd::kMaxLanes);
  for (const Wander& wander : mixture_.wanders) {
    FASTCURVE_WIDEST(simd::noise_kernels)
        .half_covariance(wander.track.data() + first, n, wander.rates.data(), wander.amounts.data(),
                         columns.data(), width, half.data(), scratch.data());
  }
  for (std::size_t i = 0; i < n; ++i) {
    const CellReading& reading = readings[i];
    const double white = 0.5 * mixture_.white / reading.effective;
    const double plain = 1.0 / (reading.weight * reading.deviation * reading.deviation);
    const double* a = &columns[i * width];
    for (std::size_t j = 0; j < width; ++j) {
      const double spread = half[i * width + j] + white * a[j];
      for (std::size_t k = 0; k < width; ++k) {
        result.found[j * width + k] += spread * a[k];
        result.textbook[j * width + k] += plain * a[j] * a[k];
      }
    }
  }
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t k = 0; k <= j; ++k) {
      result.found[j * width + k] += result.found[k * width + j];
      result.found[k * width + j] = result.found[j * width + k];
    }
  }
  return result;
}

std::vector<double> ResidualNoise::local_inflations(
    double edf, const std::function<void(const double*, std::size_t, double*)>& errors,
    std::vector<double>& x) const {
  constexpr double kLeastNodes = 64.0;
  constexpr double kMostNodes = 2048.0;
  const std::size_t n = readings_.size();
  const std::size_t nodes =
      std::min(n, static_cast<std::size_t>(std::clamp(4.0 * edf, kLeastNodes, kMostNodes)));
  const auto cell_of = [&](std::size_t node) {
    return nodes > 1 ? node * (n - 1) / (nodes - 1) : 0;
  };
  x.resize(nodes);
  for (std::size_t node = 0; node < nodes; ++node) x[node] = readings_[cell_of(node)].x;
  std::vector<double> result(nodes);
  errors(x.data(), nodes, result.data());

  for (std::size_t node = 0; node < nodes; ++node) {
    poll_interrupt();
    // The textbook's variance is one over the weight of the rows that are averaged. Twice as many
    // have a say, in a window that grows towards the nearer x.
    const double error = result[node] * std::exp2(0.5 * w_exponent_);
    const double wanted = 2.0 / (error * error);
    double weight = 0.0;
    double count = 0.0;
    double white = 0.0;
    double wandering = 0.0;
    std::array<double, 2> lengths{};
    std::size_t begin = cell_of(node);
    std::size_t end = begin;
    do {
      const bool left =
          end == n || (begin > 0 && x[node] - readings_[begin - 1].x < readings_[end].x - x[node]);
      const std::size_t i = left ? --begin : end++;
      const CellReading& reading = readings_[i];
      const double share =
          weight > 0.0 ? std::min(1.0, (wanted - weight) / reading.weight)
                       : std::min(1.0, std::max(wanted / reading.weight, 1.0 / reading.count));
      const double influence = reading.weight * reading.deviation;
      weight += share * reading.weight;
      count += share * reading.count;
      white += share * influence * influence / reading.effective;
      wandering += share * influence * influence / reading.count;
      for (std::size_t axis = 0; axis < mixture_.wanders.size(); ++axis) {
        const simd::TrackCell& cell = mixture_.wanders[axis].track[i];
        lengths[axis] += share * (cell.gap + cell.step * (cell.count - 1.0));
      }
    } while (weight < wanted * (1.0 - 1e-9) && end - begin < n);
    double inflation = 0.0;
    for (std::size_t axis = 0; axis < mixture_.wanders.size(); ++axis) {
      const Wander& wander = mixture_.wanders[axis];
      for (int k = 0; k < simd::kRungs; ++k) {
        if (wander.amounts[k] == 0.0) continue;
        const double length = std::min(count / (lengths[axis] * wander.rates[k]), 1e4 * count);
        inflation += wander.amounts[k] * Memory{Memory::Kind::fading, length}.inflation(count);
      }
    }
    result[node] = (mixture_.white * white + inflation * wandering) / weight;
  }
  return result;
}

}  // namespace fastcurve::core
