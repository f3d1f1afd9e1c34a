#include "models/spline/knots.hpp"

#include <algorithm>
#include <cmath>

#include "ranks/select.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Merging knots this close, as a share of the usual spacing, moves the curve about as little as
// keeping them would cost in rounding.
constexpr double kLeastSpacing = 1e-8;
// Knots this close, as a share of their size, are one value that was rounded in different ways.
constexpr double kRoundingOfX = 1e-12;
// As a share of the range: the fifth power of its inverse still fits a double with room to spare.
constexpr double kLeastShareOfRange = 1e-40;

// In mean widths. No round number, so that evenly spaced x never sit on the threshold.
constexpr double kWidestCell = 2.0137;
// Cells widen into a gap by this factor, a few times: the rows there have thinned out by then.
constexpr double kGrading = 8.0;
constexpr int kMostGrades = 3;
// However smooth the data, there are about this many knots.
constexpr double kLeastKnots = 24.137;

/// Adds knots just inside each wide gap, so that the curve can level out there and yet keep its
/// slope at the last rows.
void ease_into_gaps(const std::vector<Interval>& gaps, int degree, std::vector<double>& knots) {
  const std::size_t count = knots.size();
  const auto ease = [&](double end, double inward, double gap) {
    if (!(kSpacingsToAGap * std::abs(inward) < gap)) return;
    for (int i = 1; i < degree; ++i) knots.push_back(end + i * inward);
  };
  for (const Interval gap : gaps) {
    const std::size_t i = std::lower_bound(&knots[0], &knots[count - 1], gap.upper) - &knots[0];
    if (i >= 3) ease(gap.lower, (gap.lower - knots[i - 3]) / 2, gap.upper - gap.lower);
    if (i + 2 < count) ease(gap.upper, (gap.upper - knots[i + 2]) / 2, gap.upper - gap.lower);
  }
}

}  // namespace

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
    if (knot < domain.lower - slack || knot > domain.upper + slack) {
      refuse<Undetermined>("knots must lie within the range of x, from ",
                           options.text_of(domain.lower), " to ", options.text_of(domain.upper),
                           ", got ", options.text_of(knot));
    }
  }
  knots = knots_within(std::move(knots), domain);
  if (const std::size_t inside = knots.size() - 2; inside > kMostKnots) {
    refuse("knots must number at most ", kMostKnots, " inside the range of x, got ", inside);
  }
  return knots;
}

std::vector<double> separated(const std::vector<double>& knots) {
  std::vector<double> widths(knots.size() - 1);
  for (std::size_t c = 0; c < widths.size(); ++c) widths[c] = knots[c + 1] - knots[c];
  const double range = knots.back() - knots.front();
  const double usual = median(widths.data(), widths.size(), widths.data());
  const double least = std::max(kLeastSpacing * usual, kLeastShareOfRange * range);
  // Rounded twins may be the majority, and so make the usual spacing; the mean cannot be theirs.
  const double most_rounding = kLeastSpacing * range / static_cast<double>(widths.size());
  const auto apart = [&](double a, double b) {
    return b - a > std::max(least, std::min(kRoundingOfX * std::abs(a), most_rounding));
  };
  std::vector<double> kept{knots.front()};
  for (std::size_t i = 1; i + 1 < knots.size(); ++i) {
    if (apart(kept.back(), knots[i]) && apart(knots[i], knots.back())) kept.push_back(knots[i]);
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
    // Beside a gap, the cell's rows huddle at an end, about as far in as the next cell is wide.
    const auto grade = [&](double end, double neighbour) {
      double reach = kWidestCell * (end - neighbour);
      for (int i = 0; i < kMostGrades && kGrading * std::abs(reach) < width / parts; ++i) {
        result.push_back(end + reach);
        reach *= kGrading;
      }
    };
    if (c > 0) grade(knots[c], knots[c - 1]);
    if (c + 2 < knots.size()) grade(knots[c + 1], knots[c + 2]);
  }
  return knots_within(std::move(result), {knots.front(), knots.back()});
}

std::vector<double> knots_for(const CellData& data, const Detail& detail) {
  const std::vector<double>& edges = data.cells.edges();
  const double range = edges.back() - edges.front();
  const bool all = edges.size() <= kFewKnots;
  const auto density = [&](std::size_t c) {
    return std::max(kKnotsPerLength * (range / detail.length[c]), kLeastKnots);
  };
  std::vector<double> knots{edges.front()};
  std::vector<Interval> gaps;
  double end = edges.front();  // of the rows so far
  double owed = 0.0;           // the knots that are due since the last
  for (std::size_t c = 0, last = 0; c < data.cells.size(); ++c) {
    if (data.is_empty(c)) continue;
    const double start = data.place(c);
    const double between = std::max(density(last), density(c)) * ((start - end) / range);
    if (between > 1.0) {
      knots.push_back(end);
      gaps.push_back({end, start});
    }
    end = data.is_point(c) ? start : edges[c + 1];
    const double own = std::max(density(c) * ((end - start) / range),
                                kLeastKnots * data.counts[c] / data.n - between);
    owed += between;
    if (all || owed + own / 2 > 1.0 || own > 1.0) {
      knots.push_back(start);
      owed = 0.0;
    }
    owed += own;
    last = c;
  }
  const Interval domain{edges.front(), edges.back()};
  const int degree = data.factors.width() - 1;
  knots = knots_within(std::move(knots), domain);
  ease_into_gaps(gaps, degree, knots);
  for (const Interval jump : detail.jumps) {
    for (int i = 0; i < degree; ++i) {
      knots.push_back(jump.lower + (jump.upper - jump.lower) / degree * i);
    }
    knots.push_back(jump.upper);
  }
  knots = separated(knots_within(std::move(knots), domain));
  if (const std::size_t cells = knots.size() - 1; cells > kMostKnots) {
    for (std::uint64_t i = 0; i <= kMostKnots; ++i) knots[i] = knots[i * cells / kMostKnots];
    knots.resize(kMostKnots + 1);
  }
  return knots;
}

}  // namespace fastcurve::core
