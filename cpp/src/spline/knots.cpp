#include "spline/knots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Ranking copies the rows, so beyond this many a sample is ranked instead.
constexpr std::size_t kMostRanked = std::size_t{1} << 21U;
constexpr std::size_t kSampleRows = std::size_t{1} << 18U;

// Merging knots this close, as a share of the usual spacing, moves the curve about as little as
// keeping them would cost in rounding.
constexpr double kLeastSpacing = 1e-8;
// As a share of the range: the fifth power of its inverse still fits a double with room to spare.
constexpr double kLeastShareOfRange = 1e-40;

// The next three are no round numbers, so that evenly spaced x never sit on their thresholds.
constexpr double kWidestCell = 2.0137;  // in mean widths
// With five knots to a degree of freedom, more would move the curve by under 1% of its error.
constexpr double kLeveragePerCell = 0.2071;
constexpr double kLeastCells = 49.31;

std::vector<double> sample_if_long(const Data& data) {
  return data.x.size > kMostRanked ? Rows(data).sample(kSampleRows).x : std::vector<double>();
}

}  // namespace

Quantiles::Quantiles(const Data& data)
    : sample_(sample_if_long(data)),
      // A sample of mostly unused rows says too little.
      ranked_(sample_.size() > kSampleRows / 8
                  ? Data({sample_.data(), sample_.size()}, {sample_.data(), sample_.size()})
                  : data) {}

std::vector<double> Quantiles::distinct(std::size_t count) {
  const std::size_t n = ranked_.size();
  const double* x = ranked_.x();
  count = std::min(count, n);
  if (count < 2) return {x, x + count};
  std::vector<std::size_t> ranks(count);
  for (std::size_t i = 0; i < count; ++i) ranks[i] = (i * (n - 1) + (count - 1) / 2) / (count - 1);
  ranked_.settle(ranks);
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = x[ranks[i]];
  if (std::adjacent_find(values.begin(), values.end()) == values.end()) return values;

  // Ties: quantiles that fall together move on to the neighbouring distinct x.
  ranks.resize(n);
  std::iota(ranks.begin(), ranks.end(), std::size_t{0});
  ranked_.settle(ranks);
  std::vector<double> all;
  std::unique_copy(x, x + n, std::back_inserter(all));
  if (all.size() <= count) return all;
  auto next = all.begin();
  for (std::size_t i = 0; i < count; ++i) {
    next = std::lower_bound(next, all.end() - static_cast<std::ptrdiff_t>(count - i), values[i]);
    values[i] = *next++;
  }
  return values;
}

std::string x_text(const SplineOptions& options, double x) {
  return options.x_text ? options.x_text(x) : to_text(x);
}

std::vector<double> knots_within(std::vector<double> values, Interval domain) {
  for (double& value : values) value = std::clamp(value, domain.lower, domain.upper);
  values.insert(values.begin(), domain.lower);
  values.push_back(domain.upper);
  if (!std::is_sorted(values.begin(), values.end())) std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::vector<double> given_knots(const SplineOptions& options, Interval domain) {
  std::vector<double> knots = options.knots.value_or(std::vector<double>());
  // A grid computed from the ends of the data may miss them by rounding.
  constexpr double kRounding = 0x1p-50;
  const double slack = kRounding * std::max(std::abs(domain.lower), std::abs(domain.upper));
  for (const double knot : knots) {
    if (!options.trim_knots && (knot < domain.lower - slack || knot > domain.upper + slack)) {
      refuse("knots must lie within the range of x, from ", x_text(options, domain.lower), " to ",
             x_text(options, domain.upper), ", got ", x_text(options, knot));
    }
  }
  return knots_within(std::move(knots), domain);
}

std::vector<double> separated(const std::vector<double>& knots) {
  const std::size_t quarter = knots.size() / 4;
  const double usual =
      (knots[knots.size() - 1 - quarter] - knots[quarter]) / static_cast<double>(knots.size());
  const double least =
      std::max(kLeastSpacing * usual, kLeastShareOfRange * (knots.back() - knots.front()));
  std::vector<double> kept{knots.front()};
  for (std::size_t i = 1; i + 1 < knots.size(); ++i) {
    if (knots[i] - kept.back() > least && knots.back() - knots[i] > least) kept.push_back(knots[i]);
  }
  kept.push_back(knots.back());
  return kept;
}

std::vector<double> with_wide_cells_cut(const std::vector<double>& knots) {
  const double mean = (knots.back() - knots.front()) / static_cast<double>(knots.size() - 1);
  std::vector<double> result;
  for (std::size_t c = 0; c + 1 < knots.size(); ++c) {
    const double width = knots[c + 1] - knots[c];
    const int parts = 1 + static_cast<int>(width / mean / kWidestCell);
    for (int i = 0; i < parts; ++i) result.push_back(knots[c] + width / parts * i);
  }
  return knots_within(std::move(result), {knots.front(), knots.back()});
}

std::vector<double> thinned(const std::vector<double>& knots,
                            const std::vector<double>& leverages) {
  const double edf = std::accumulate(leverages.begin(), leverages.end(), 0.0);
  const double step = std::min(kLeveragePerCell, edf / kLeastCells);
  std::vector<double> kept{knots.front()};
  double sum = 0.0;
  for (std::size_t c = 1; c < leverages.size(); ++c) {
    const double before = std::floor(sum / step);
    sum += leverages[c - 1];
    if (std::floor(sum / step) > before || leverages[c] > step) kept.push_back(knots[c]);
  }
  kept.push_back(knots.back());
  return kept;
}

}  // namespace fastcurve::core
