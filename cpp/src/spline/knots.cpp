#include "spline/knots.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// A sample has this many times fewer rows than may be ranked, and says too little if it keeps this
// many times fewer again.
constexpr std::size_t kThinning = 8;

// Merging knots this close, as a share of the usual spacing, moves the curve about as little as
// keeping them would cost in rounding.
constexpr double kLeastSpacing = 1e-8;
// As a share of the range: the fifth power of its inverse still fits a double with room to spare.
constexpr double kLeastShareOfRange = 1e-40;

// In mean widths. No round number, so that evenly spaced x never sit on the threshold.
constexpr double kWidestCell = 2.0137;

}  // namespace

Quantiles::Quantiles(const Data& data, std::size_t most_rows)
    : sample_(data.x.size > most_rows ? Rows(data).sample(most_rows / kThinning).x
                                      : std::vector<double>()),
      ranked_(sample_.size() > most_rows / kThinning / kThinning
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
  knots = knots_within(std::move(knots), domain);
  if (const std::size_t inside = knots.size() - 2; inside > kMostKnots) {
    refuse("knots must number at most ", kMostKnots, " inside the range of x, got ", inside);
  }
  return knots;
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

std::vector<double> thinned(const CellData& data, const SplineSolution& solution, double cells) {
  const std::vector<double>& edges = data.cells.edges();
  const std::vector<double>& leverages = solution.leverages;
  // Not a whole share, or the middle knot of evenly spaced x would sit on a threshold.
  constexpr double kShortfall = 0.137;
  const double step = solution.edf / (std::ceil(cells) - kShortfall);
  std::vector<double> kept{edges.front()};
  double sum = 0.0;
  for (std::size_t c = 1; c < leverages.size(); ++c) {
    const double before = std::floor(sum / step);
    sum += leverages[c - 1];
    if (std::floor(sum / step) > before || leverages[c] > step ||
        data.is_empty(c) != data.is_empty(c - 1)) {
      kept.push_back(edges[c]);
    }
  }
  kept.push_back(edges.back());
  return kept;
}

}  // namespace fastcurve::core
