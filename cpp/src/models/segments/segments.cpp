#include "fastcurve/core/segments.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "models/segments/levels.hpp"
#include "models/segments/lines.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace segments {
namespace {

void check(const SegmentsOptions& options) {
  check_fit_options(options);
  if (options.degree != 0 && options.degree != 1) {
    refuse("degree must be 0 or 1, got ", options.degree);
  }
  const int most = options.degree == 0 ? kMostLevels : kMostSegments;
  if (options.segments < 0 || options.segments > most) {
    refuse("segments must be between 1 and ", most, ", got ", options.segments);
  }
  if (options.min_points != 0 && options.min_points <= options.degree) {
    refuse("min_points must be at least ", options.degree + 1, ", got ", options.min_points);
  }
  if (!options.breakpoints) return;
  const std::size_t count = options.breakpoints->size();
  if (count >= static_cast<std::size_t>(most)) {
    refuse("breakpoints must have at most ", most - 1, " entries, got ", count);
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

std::shared_ptr<Fit> fit_rows(const Data& data, const SegmentsOptions& options, Interval domain,
                              const Step& step) {
  const Rows rows(data);
  const Survey found = survey(rows);
  if (found.n == 0) refuse_no_rows(data);
  if (found.x.lower == found.x.upper) {
    refuse<Undetermined>("a segment needs at least 2 distinct x values, got 1: every x is ",
                         found.x.lower);
  }
  const auto* previous = static_cast<const SegmentsFit*>(step.previous);
  const Task task{options,
                  rows,
                  found,
                  given_knots(options, found.x),
                  domain,
                  previous,
                  previous != nullptr && !step.select};
  return std::make_shared<SegmentsFit>(options.degree == 0 ? fit_levels(task) : fit_lines(task));
}

/// The breaks are all that one solve hands to the next: the sums depend on y and the weights.
class SegmentsPlan final : public Plan {
 public:
  SegmentsPlan(const SegmentsOptions& options, Interval domain)
      : options_(options), domain_(domain) {}

  std::shared_ptr<Fit> least_squares(const Data& rows, const Step& step) override {
    return fit_rows(rows, options_, domain_, step);
  }

 private:
  const SegmentsOptions& options_;
  Interval domain_;
};

/// 0 if the data decide.
std::size_t given_count(const SegmentsOptions& options) {
  return options.breakpoints ? options.breakpoints->size() + 1 : options.segments;
}

}  // namespace
}  // namespace segments

SegmentsModel::SegmentsModel(SegmentsOptions options) : options_(std::move(options)) {
  segments::check(options_);
}

Flexibility SegmentsModel::flexibility() const {
  return segments::given_count(options_) == 0 ? Flexibility::local : Flexibility::piecewise;
}

std::vector<std::string> SegmentsModel::parameter_names() const {
  const std::size_t count = segments::given_count(options_);
  if (count == 0) return {};
  return segments::names_of(segments::form_of(options_), count);
}

double SegmentsModel::nanoseconds(std::size_t rows) const {
  return (options_.breakpoints ? 5e3 : 2e5) + 10.0 * static_cast<double>(rows);
}

std::unique_ptr<Plan> SegmentsModel::plan(const Data& data) const {
  return std::make_unique<segments::SegmentsPlan>(options_, survey(Rows(data)).x);
}

std::shared_ptr<Fit> SegmentsModel::least_squares(const Data& data) const {
  return segments::fit_rows(data, options_, Survey().x, {});
}

SegmentsFit fit_segments(const Data& data, const SegmentsOptions& options) {
  return fit_as<SegmentsFit>(SegmentsModel(options), data);
}

}  // namespace fastcurve::core
