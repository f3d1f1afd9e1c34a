// Straight segments or flat levels by least squares, with given or searched breakpoints.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fastcurve/core/model.hpp"

namespace fastcurve::core {

inline constexpr int kMostSegments = 100;
inline constexpr int kMostLevels = 10000;

struct SegmentsOptions : FitOptions {
  /// 0 chooses the number from the data, or takes it from `breakpoints`.
  int segments = 0;
  /// Fixes the breakpoints: distinct, in any order, and strictly within the range of x.
  std::optional<std::vector<double>> breakpoints;
  /// The distinct x that a searched segment must cover, its ends included. With 0, lines cover 5
  /// unless fewer fit clearly better, and levels any number.
  std::int64_t min_points = 0;
  /// Whether a break may be a jump as well as a bend.
  bool jumps = false;
  /// 1 for lines, or 0 for flat levels with jumps between them.
  int degree = 1;
};

enum class SegmentsForm { joined, jumping, flat };

/// How far each breakpoint can move down and up before the likelihood has fallen to each of a
/// ladder of levels.
struct BreakpointProfile {
  std::vector<double> ends;  // (k - 1, 2, levels); empty if the breakpoints were given
  /// The breakpoints' standard errors under the noise that `ends` assume. Where the fit's own
  /// differ, the ladder is stretched by as much. May be empty.
  std::vector<double> errors;
};

/// With k segments, its parameters are the k slopes or levels, then the k - 1 breakpoints, and then
/// the k - 1 jumps unless it is joined. A given breakpoint has an error of 0, and so has no jump.
class SegmentsFit : public Fit {
 public:
  /// `knots` and `values` are the vertices of the fit's curve.
  SegmentsFit(Fit fit, std::vector<double> knots, std::vector<double> values,
              std::vector<double> profile, SegmentsForm form = SegmentsForm::joined);
  /// The same with a profile that is worked out when it is needed.
  SegmentsFit(Fit fit, std::vector<double> knots, std::vector<double> values, SegmentsForm form,
              std::function<BreakpointProfile()> profile);

  SegmentsForm form() const { return form_; }

  /// The ends of the data, each bend, and both sides of each jump.
  const std::vector<double>& knots() const { return knots_; }
  const std::vector<double>& values() const { return values_; }

  /// Each break once, and the curve's jump there, which is 0 at a bend: (k - 1).
  std::vector<double> breakpoints() const;
  std::vector<double> jumps() const;
  /// The curve in the middle of each segment: (k).
  std::vector<double> levels() const;

  std::vector<double> parameters() const override;
  std::vector<std::string> parameter_names() const override;

  /// The ends of a BreakpointProfile, under this fit's noise.
  std::vector<double> profile() const;

  /// From the profile likelihood. A given breakpoint is its own interval; a searched one has NaN
  /// if the noise cannot be estimated.
  std::vector<Interval> breakpoint_intervals(double level) const;

 private:
  std::vector<double> knots_;
  std::vector<double> values_;
  SegmentsForm form_;
  std::function<BreakpointProfile()> profile_;
};

class SegmentsModel final : public Model {
 public:
  explicit SegmentsModel(SegmentsOptions options);

  const SegmentsOptions& options() const override { return options_; }
  Flexibility flexibility() const override;
  std::vector<std::string> parameter_names() const override;
  double nanoseconds(std::size_t rows) const override;
  std::unique_ptr<Plan> plan(const Data& data) const override;
  std::shared_ptr<Fit> least_squares(const Data& data) const override;

 private:
  SegmentsOptions options_;
};

/// Deterministic. Levels are the best for their count. The search for lines is thorough, but proves
/// no global optimum beyond two segments.
SegmentsFit fit_segments(const Data& data, const SegmentsOptions& options = {});

}  // namespace fastcurve::core
