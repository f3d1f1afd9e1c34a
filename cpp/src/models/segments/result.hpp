// From segments in the table's units to a fit, whatever found them.
#pragma once

#include "fastcurve/core/segments.hpp"
#include "inference/with_noise.hpp"
#include "models/segments/errors.hpp"

namespace fastcurve::core::segments {

/// What a solve is asked for.
struct Task {
  const SegmentsOptions& options;
  const Rows& rows;
  const Survey& found;
  /// The given breakpoints in order, between the ends of the data.
  std::vector<double> given;
  /// That of the plan, which may reach beyond the rows; empty without one.
  Interval domain;
  const SegmentsFit* previous;  // may be null
  bool keeps_count;             // that of `previous`

  bool examines_noise() const { return core::examines_noise(options.noise, rows.data().weighting); }
  bool is_planned() const { return domain.lower <= domain.upper; }
};

SegmentsForm form_of(const SegmentsOptions& options);
std::vector<std::string> names_of(SegmentsForm form, std::size_t segments);

/// An RSS this low is as good as none. `total` is that about the `mean` of y.
double floor_of(double weight, double mean, double total, const Units& units);

/// `total` is the weighted sum of squares of y about its mean.
Statistics statistics_of(const Task& task, const Units& units, double rss, double total,
                         double edf);

/// The variance of a point of weight 1 that the profile assumes, in the table's units.
double variance_of(const Statistics& statistics, const Units& units, double rss_floor);

/// Continues the end segments to the ends of the task's domain, and returns the curve.
std::shared_ptr<const Curve> curve_of(const Task& task, Estimates& estimates);

/// `profile` is called at most once: now, or for a planned solve when errors are first wanted.
SegmentsFit result_of(const Task& task, std::shared_ptr<const Curve> curve,
                      const Statistics& statistics, Estimates estimates,
                      std::function<Profile()> profile);

}  // namespace fastcurve::core::segments
