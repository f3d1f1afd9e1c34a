#include "fastcurve/core/segments.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "fastcurve/core/piecewise.hpp"
#include "inference/criterion.hpp"
#include "inference/statistics.hpp"
#include "models/segments/errors.hpp"
#include "models/segments/profile.hpp"
#include "models/segments/refine.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace segments {
namespace {

// Below this share of the sum of squares, an RSS from the sums of bins has under 9 digits.
constexpr double kLeastBinnedRss = 1e-5;
// Beside this, a spread that counts as none is below rounding.
constexpr double kLeastSegmentSpread = 1e16 * kLeastSpread;

void check(const SegmentsOptions& options) {
  check_fit_options(options);
  if (options.segments < 0 || options.segments > kMostSegments) {
    refuse("segments must be between 1 and ", kMostSegments, ", got ", options.segments);
  }
  if (options.min_points < 0 || options.min_points == 1) {
    refuse("min_points must be at least 2, got ", options.min_points);
  }
  if (!options.breakpoints) return;
  const std::size_t count = options.breakpoints->size();
  if (count >= kMostSegments) {
    refuse("breakpoints must have at most ", kMostSegments - 1, " entries, got ", count);
  }
  if (options.segments != 0 && options.segments != static_cast<int>(count) + 1) {
    refuse("segments must be one more than the number of breakpoints, ", count, ", got ",
           options.segments, "; give only one of the two");
  }
  if (options.min_points != 0) {
    refuse("min_points is for searched breakpoints; it does not combine with given ones, got ",
           options.min_points);
  }
}

/// Of y about its weighted mean.
double total_squares(const Line& all) { return all.rss + all.spread * all.slope * all.slope; }

double floor_of(const Source& source) {
  const Line all = source.table().range(0, source.table().size());
  const double total = total_squares(all);
  const double mean = all.y + source.units().y.level * source.units().y.y_scale;
  return static_cast<double>(rss_floor(total + all.weight * mean * mean, total)) +
         source.rounding();
}

/// The given breakpoints, checked and in order, between the ends of the data.
std::vector<double> given_knots(const SegmentsOptions& options, Interval domain) {
  std::vector<double> knots = options.breakpoints.value_or(std::vector<double>{});
  for (const double x : knots) {
    if (!(x > domain.lower && x < domain.upper)) {
      refuse<Undetermined>("breakpoints must lie strictly between the smallest and largest x, ",
                           options.text_of(domain.lower), " and ", options.text_of(domain.upper),
                           ", got ", options.text_of(x));
    }
  }
  knots.insert(knots.end(), {domain.lower, domain.upper});
  std::sort(knots.begin(), knots.end());
  if (const auto twice = std::adjacent_find(knots.begin(), knots.end()); twice != knots.end()) {
    refuse("breakpoints must be distinct, got ", options.text_of(*twice), " twice");
  }
  return knots;
}

Knots placed_knots(Source& source, const std::vector<double>& given) {
  Knots knots;
  for (const double x : given) knots.push_back(source.table().knot(source.units().to_table(x)));
  knots.back() = source.table().last();
  while (source.refine_around(knots));
  return knots;
}

[[noreturn]] void refuse_crowded(double x, const SegmentsOptions& options) {
  refuse<Undetermined>(
      "x near ", options.text_of(x),
      " is too closely spaced, against its whole range, for double precision; transform x");
}

/// On a narrower segment, the spreads that Line drops would have told of its slope.
void require_width(const Sides& sides, const std::vector<double>& knots, const Units& units,
                   const SegmentsOptions& options) {
  for (std::size_t j = 0; j < sides.own.size(); ++j) {
    const double weight = sides.own[j].weight;
    const double width = units.to_table(knots[j + 1]) - units.to_table(knots[j]);
    if (weight > 0.0 && weight * width * width < kLeastSegmentSpread) {
      refuse_crowded(knots[j], options);
    }
  }
}

/// The fitted y at each knot, in the caller's units.
std::vector<double> values_at(const Sides& sides, const std::vector<double>& knots,
                              const CellUnits& units, const SegmentsOptions& options) {
  std::vector<double> values(knots.size());
  for (std::size_t j = 0; j < knots.size(); ++j) {
    const Line both = sides.left[j] + sides.right[j];
    if (!(both.weight > 0.0)) {
      if (!options.breakpoints) refuse_crowded(knots[j], options);
      refuse<Undetermined>("the data do not fix the curve at the breakpoint ",
                           options.text_of(knots[j]),
                           ": the segments around it hold too few distinct x; remove or move it");
    }
    values[j] = (both.y + units.level * units.y_scale) / units.y_scale;
  }
  return values;
}

Statistics statistics_of(const Source& source, double rss, const Curve& curve, const Data& data,
                         std::int64_t n, double edf) {
  const Line all = source.table().range(0, source.table().size());
  const double total = total_squares(all);
  if (source.is_coarse() && rss < kLeastBinnedRss * (total + all.weight * all.y * all.y)) {
    return measure(curve, data, edf);
  }
  const CellUnits& units = source.units().y;
  const int exponent = units.weight_exponent - 2 * exponent_of(units.y_scale);
  return make_statistics(n, ldexp(Wide(rss), exponent), ldexp(Wide(total), exponent), edf,
                         data.weighting);
}

Profile profile_for(const Source& source, const Knots& knots, const Goal& goal, double noise) {
  const Units& units = source.units();
  const double deviation =
      std::ldexp(noise, exponent_of(units.y.y_scale) - units.y.weight_exponent / 2);
  // Exact data has no noise, yet a knot on a straight stretch of it could be anywhere.
  const double variance =
      std::max(goal.rss_floor / static_cast<double>(goal.rows), deviation * deviation);
  const int count = static_cast<int>(knots.size()) - 1;
  return profile_of(source.table(), knots, min_points_for(source.table(), goal, count), variance);
}

/// Continues the end segments to the ends of `domain`, if those lie beyond them.
void extend(std::vector<double>& knots, std::vector<double>& values, Interval domain) {
  if (domain.lower >= knots.front() && domain.upper <= knots.back()) return;
  const PiecewisePolynomial curve(join_vertices(knots, values), domain);
  if (domain.lower < knots.front()) values.front() = curve(knots.front() = domain.lower);
  if (domain.upper > knots.back()) values.back() = curve(knots.back() = domain.upper);
}

SegmentsFit fit(const Data& data, const SegmentsOptions& options, Interval domain) {
  const Rows rows(data);
  const Survey found = survey(rows);
  if (found.n == 0) refuse_no_rows(data);
  if (found.x.lower == found.x.upper) {
    refuse<Undetermined>("a segment needs at least 2 distinct x values, got 1: every x is ",
                         found.x.lower);
  }
  const bool searched = !options.breakpoints;
  std::vector<double> knots = given_knots(options, found.x);
  Source source = searched ? Source(rows, found, options.min_points) : Source(rows, found, knots);
  const Units& units = source.units();
  const Goal goal{options.segments, options.min_points, found.n, floor_of(source)};
  const Knots chain = searched ? searched_knots(source, goal) : placed_knots(source, knots);
  for (std::size_t j = chain.size() - 2; searched && j > 0; --j) {
    knots.insert(knots.begin() + 1, units.to_caller(chain[j].x));
  }

  const Sides sides(source.table(), chain);
  require_width(sides, knots, units, options);
  std::vector<double> values = values_at(sides, knots, units.y, options);
  extend(knots, values, domain);
  const auto curve =
      std::make_shared<PiecewisePolynomial>(join_vertices(knots, values), hull(found.x, domain));
  const auto count = static_cast<double>(sides.own.size());
  const Statistics statistics =
      statistics_of(source, sides.rss(), *curve, data, found.n, searched ? 2 * count : count + 1);
  const double noise = statistics.noise();
  Profile profile = searched ? profile_for(source, chain, goal, noise) : Profile{};
  std::vector<double> ends = std::exchange(profile.ends, {});
  for (double& end : ends) end = units.to_caller(end);
  const auto uncertainty = [=, lines = error_lines(source.table(), chain, searched)] {
    return uncertainty_of(lines, knots, values, profile, units, noise, searched);
  };
  return {Fit(curve, statistics, uncertainty), std::move(knots), std::move(values),
          std::move(ends)};
}

class SegmentsPlan final : public Plan {
 public:
  SegmentsPlan(const SegmentsOptions& options, Interval domain)
      : options_(options), domain_(domain) {}

  std::shared_ptr<Fit> least_squares(const Data& rows, const Step& step) override {
    SegmentsOptions options = options_;
    if (!step.select && step.previous != nullptr) {
      options.segments =
          static_cast<int>(static_cast<const SegmentsFit&>(*step.previous).knots().size()) - 1;
    }
    return std::make_shared<SegmentsFit>(fit(rows, options, domain_));
  }

 private:
  const SegmentsOptions& options_;
  Interval domain_;
};

}  // namespace
}  // namespace segments

SegmentsFit::SegmentsFit(Fit fit, std::vector<double> knots, std::vector<double> values,
                         std::vector<double> profile)
    : Fit(std::move(fit)),
      knots_(std::move(knots)),
      values_(std::move(values)),
      profile_(std::move(profile)) {
  if (knots_.size() < 2 || values_.size() != knots_.size() ||
      (!profile_.empty() &&
       profile_.size() != (knots_.size() - 2) * 2 * segments::kProfileLevels)) {
    refuse(knots_.size(), " knots do not match ", values_.size(), " values and a profile of ",
           profile_.size(), " entries");
  }
}

std::vector<Interval> SegmentsFit::breakpoint_intervals(double level) const {
  const double errors = critical_value(level);
  std::vector<Interval> intervals;
  for (std::size_t j = 1; j + 1 < knots_.size(); ++j) {
    const std::size_t at = 2 * (j - 1) * segments::kProfileLevels;
    intervals.push_back(
        profile_.empty()
            ? Interval{knots_[j], knots_[j]}
            : segments::read_interval(&profile_[at], {knots_[j - 1], knots_[j + 1]}, errors));
  }
  return intervals;
}

std::vector<double> SegmentsFit::parameters() const {
  std::vector<double> numbers = slopes_of(knots_, values_);
  numbers.insert(numbers.end(), knots_.begin() + 1, knots_.end() - 1);
  return numbers;
}

std::vector<std::string> SegmentsFit::parameter_names() const {
  const std::size_t count = knots_.size() - 1;
  std::vector<std::string> names(2 * count - 1);
  for (std::size_t j = 0; j < names.size(); ++j) {
    names[j] = (j < count ? "slope_" : "breakpoint_") + std::to_string(j % count);
  }
  return names;
}

SegmentsModel::SegmentsModel(SegmentsOptions options) : options_(std::move(options)) {
  segments::check(options_);
}

double SegmentsModel::nanoseconds(std::size_t rows) const {
  return (options_.breakpoints ? 5e3 : 2e5) + 10.0 * static_cast<double>(rows);
}

std::unique_ptr<Plan> SegmentsModel::plan(const Data& data) const {
  return std::make_unique<segments::SegmentsPlan>(options_, survey(Rows(data)).x);
}

std::shared_ptr<Fit> SegmentsModel::least_squares(const Data& data) const {
  return std::make_shared<SegmentsFit>(segments::fit(data, options_, Survey().x));
}

SegmentsFit fit_segments(const Data& data, const SegmentsOptions& options) {
  return fit_as<SegmentsFit>(SegmentsModel(options), data);
}

}  // namespace fastcurve::core
