// Continuous piecewise-linear least squares, with given or searched breakpoints.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fastcurve/core/model.hpp"

namespace fastcurve::core {

inline constexpr int kMostSegments = 100;

struct SegmentsOptions : FitOptions {
  /// 0 chooses the number from the data, or takes it from `breakpoints`.
  int segments = 0;
  /// Fixes the breakpoints: distinct, in any order, and strictly within the range of x.
  std::optional<std::vector<double>> breakpoints;
  /// The distinct x that a searched segment must cover, its ends included. 0 means 5, or as few as
  /// 2 where the data has fewer than 5 for each segment.
  std::int64_t min_points = 0;
};

/// With k segments, the standard errors of its `uncertainty()` are those of the k slopes and then
/// of the k - 1 breakpoints, which are 0 if they were given.
class SegmentsFit : public Fit {
 public:
  /// `knots` and `values` are the vertices of the fit's curve.
  SegmentsFit(Fit fit, std::vector<double> knots, std::vector<double> values,
              std::vector<double> profile);

  /// Ends included: (k + 1).
  const std::vector<double>& knots() const { return knots_; }
  const std::vector<double>& values() const { return values_; }

  std::vector<double> parameters() const override;
  std::vector<std::string> parameter_names() const override;

  /// How far each breakpoint can move down and up before the likelihood has fallen to each of a
  /// ladder of levels: (k - 1, 2, levels). Empty if the breakpoints were given.
  const std::vector<double>& profile() const { return profile_; }

  /// From the profile likelihood. A given breakpoint is its own interval; a searched one has NaN
  /// if the noise cannot be estimated.
  std::vector<Interval> breakpoint_intervals(double level) const;

 private:
  std::vector<double> knots_;
  std::vector<double> values_;
  std::vector<double> profile_;
};

class SegmentsModel final : public Model {
 public:
  explicit SegmentsModel(SegmentsOptions options);

  const SegmentsOptions& options() const override { return options_; }
  Flexibility flexibility() const override { return Flexibility::piecewise; }
  double nanoseconds(std::size_t rows) const override;
  std::unique_ptr<Plan> plan(const Data& data) const override;
  std::shared_ptr<Fit> least_squares(const Data& data) const override;

 private:
  SegmentsOptions options_;
};

/// Deterministic. The search is thorough, but proves no global optimum beyond two segments.
SegmentsFit fit_segments(const Data& data, const SegmentsOptions& options = {});

}  // namespace fastcurve::core
