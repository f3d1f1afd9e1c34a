#include "models/spline/scatter.hpp"

#include <cmath>
#include <utility>

#include "linalg/scaling.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core {
namespace {

// Noise-free data is resolved to this share of its variance: nine digits.
constexpr double kResolved = 1e-18;
// A series of so many distinct x needs one more unit of evidence for its correlation.
constexpr double kShortSeries = 330.0;

int variance_exponent(const CellUnits& units) {
  return units.weight_exponent - 2 * exponent_of(units.y_scale);
}

/// A lone point, far from a line that its six neighbours keep to, is the tail of the noise. It
/// gets a level to match, so that following it gains nothing, unless it outweighs the noise of all
/// rows.
void excuse_lone_points(const CellData& data, Scatter& scatter) {
  constexpr double kClear = kClearDeviations * kClearDeviations;
  const std::vector<CellMean> means = cell_means(data);
  for (std::size_t i = 3; i + 3 < means.size(); ++i) {
    const CellMean& point = means[i];
    const double noise = scatter.variance * scatter.level[point.cell] / point.weight;
    const double off = point.y - (means[i - 1].y + means[i + 1].y) / 2;
    if (off * off < kClear * noise || data.counts[point.cell] > 1.0) continue;
    // The flanks of a peak lead up to it.
    const double inner = (means[i - 1].y + means[i + 1].y) / 2;
    const double lead =
        inner - (means[i - 3].y + means[i - 2].y + means[i + 2].y + means[i + 3].y) / 4;
    if (lead * off > 0.0 && lead * lead > kClear * 0.75 * noise) continue;
    Band line(2, 2);
    for (const std::size_t k : {i - 3, i - 2, i - 1, i + 1, i + 2, i + 3}) {
      const double t = (means[k].x - point.x) / (means[i + 2].x - means[i - 2].x);
      line.add(0, {1.0, {1.0, t}, means[k].y - point.y});
    }
    const double square = std::pow(line.solve()[0], 2);
    const double nearest =
        std::min(std::abs(point.y - means[i - 1].y), std::abs(point.y - means[i + 1].y));
    if (square < std::max(kClear / 6 * line.leftover, kClear * noise) ||
        square > 4 * nearest * nearest)
      continue;
    scatter.level[point.cell] *= std::min(square / noise, data.n / 2);
  }
}

/// A short series cannot tell correlation from the curve's own detail. Unless the evidence is
/// strong, the curve then follows the data, which predicts better in either case.
FineNoise doubted(FineNoise fine, double n, NoiseMode mode) {
  const double shortness = kShortSeries * fine.rows_per_x / n;
  if (mode == NoiseMode::automatic && fine.evidence < shortness * shortness) {
    fine.suspected = std::exchange(fine.memory, {});
  }
  return fine;
}

void normalise(const CellData& data, std::vector<double>& level, double& variance) {
  double mean = 0.0;
  for (std::size_t c = 0; c < level.size(); ++c) mean += level[c] * (data.counts[c] / data.n);
  for (double& value : level) value /= mean;
  variance *= mean;
}

}  // namespace

std::vector<CellMean> cell_means(const CellData& data) {
  std::vector<CellMean> means;
  means.reserve(data.cells.size());
  for (std::size_t c = 0; c < data.cells.size(); ++c) {
    if (data.is_empty(c)) continue;
    const std::size_t j = c * data.factors.width();
    const double x = data.cells.edges()[c] + data.factors.row(j)[1] / data.cells.scale(c);
    means.push_back({c, std::min(x, data.cells.edges()[c + 1]), data.factors.target(j),
                     data.factors.weight(j)});
  }
  return means;
}

FineNoise noise_of(const SplineSource& source, const CellData& data, NoiseMode mode) {
  if (source.in_memory != nullptr) {
    FineNoise fine = read_noise(Rows(*source.in_memory), source.survey, mode);
    if (fine.spike > 0.0) {
      // Least squares feels the spikes in full, and they drown any memory of the rest.
      fine.variance = fine.untrimmed;
      if (mode == NoiseMode::automatic) fine.memory = {};
    }
    return doubted(std::move(fine), data.n, mode);
  }
  const std::vector<double>& edges = data.cells.edges();
  const double scale = unit_scale(edges.back() - edges.front());
  Points means;
  std::vector<double> within;
  for (const CellMean& mean : cell_means(data)) {
    const auto add = [&](double x, double y, double weight) {
      const double line = data.offset + data.slope * ((x - edges.front()) * scale);
      means.push_back(x, y + line, weight);
    };
    const double lower = edges[mean.cell];
    const double width = edges[mean.cell + 1] - lower;
    const double share = (mean.x - lower) / width;
    if (mean.cell + 2 == edges.size() && data.rank(mean.cell) == 2 && share > 0.0 && share < 1.0) {
      // With an edge at every x, the last cell holds both of its own.
      const double rise = data.factors.target(mean.cell * data.factors.width() + 1) *
                          (width * data.cells.scale(mean.cell));
      add(lower, mean.y - share * rise, (1.0 - share) * mean.weight);
      add(edges.back(), mean.y + (1.0 - share) * rise, share * mean.weight);
    } else {
      add(mean.x, mean.y, mean.weight);
    }
    const double freedom = data.counts[mean.cell] - data.rank(mean.cell);
    if (freedom > data.factors.width()) within.push_back(data.leftovers[mean.cell] / freedom);
  }
  Data rows({means.x.data(), means.size()}, {means.y.data(), means.size()});
  rows.weighting = Weighting::weights;
  rows.w = {means.w.data(), means.size()};
  FineNoise fine = read_noise(Rows(rows), mode);
  fine.rows_per_x = data.n / static_cast<double>(means.size());
  fine = doubted(std::move(fine), data.n, mode);
  if (2 * within.size() > means.size()) {
    // Means that vary more than their cells' rows explain show noise that those rows share.
    const Wide inside = median(within.data(), within.size(), within.data());
    const auto ratio = static_cast<double>(fine.variance / inside);
    // Unless it lasts into the next cell, a cell's polynomial leaves some of it.
    const bool possible =
        fine.memory.kind != Memory::Kind::none || ratio < data.factors.width() * fine.rows_per_x;
    const bool shared = possible && fine.confirmed && mode != NoiseMode::independent &&
                        inside > 0.0 &&
                        ratio > 1.0 + kClearDeviations * std::sqrt(2.0 / fine.freedom);
    if (shared) fine.excess *= ratio;
    if (!fine.known || ratio > 1.0) fine.variance = fine.untrimmed = inside;
    if (!shared) fine.memory = {};
    fine.known = true;
  }
  if (mode == NoiseMode::automatic && source.weighting == Weighting::sigma) {
    fine.memory = {};
    fine.level = nullptr;
  }
  const int exponent = variance_exponent(source.survey.units());
  fine.variance = ldexp(fine.variance, exponent);
  fine.least = fine.rows_per_x > 1.0 ? Wide(0.0) : ldexp(fine.least, exponent);  // of rows alone
  fine.untrimmed = ldexp(fine.untrimmed, exponent);
  return fine;
}

Scatter::Scatter(const FineNoise& reading, const CellData& data, const CellUnits& units)
    : fine(reading), n(data.n), level(data.cells.size(), 1.0) {
  const auto scaled = [&](const Wide& value) {
    return static_cast<double>(ldexp(value, -variance_exponent(units)));
  };
  const double resolved = (kResolved * data.total + data.rounding) / data.n;
  variance = std::max(resolved, scaled(fine.variance));
  untrimmed = std::max(variance, std::min(scaled(fine.untrimmed), 2.0 * variance));
  least = scaled(fine.least);
  for (std::size_t c = 0; c < level.size(); ++c) {
    // Rows that are all alike say nothing of the noise.
    const int rank = data.rank(c);
    if (rank < data.factors.width() && data.leftovers[c] == 0.0) n -= data.counts[c] - rank;
    if (fine.level) level[c] = std::pow((*fine.level)(data.place(c)), 2);
  }
  if (fine.confirmed) excuse_lone_points(data, *this);
}

void Scatter::see_at(const CellData& data, const std::vector<double>& rows) {
  const bool remembers = fine.memory.kind != Memory::Kind::none;
  for (std::size_t c = 0; c < level.size() && remembers; ++c) {
    level[c] *= fine.memory.inflation(rows[c] / fine.rows_per_x);
  }
  double seen = variance * fine.excess;
  normalise(data, level, seen);
  // The residuals of such noise shrink faster than it is followed, and so cannot measure it.
  if (fine.confirmed && (remembers || fine.excess > 1.0)) {
    least = most = seen;
  } else {
    n = std::min(n, std::max(data.n / fine.excess, 1.0));
  }
}

}  // namespace fastcurve::core
