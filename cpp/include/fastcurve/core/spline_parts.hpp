// A spline over data held in parts: each part gives small summaries, which merge.
#pragma once

#include <functional>
#include <vector>

#include "fastcurve/core/spline.hpp"

namespace fastcurve::core {

/// The number of rows that count, then their ranges.
using PartSurvey = std::vector<double>;
/// The triangular factor of each cell's sums, and what they leave over.
using PartFactors = std::vector<double>;

/// Throws for a bad value.
PartSurvey survey_part(const Data& part);
PartSurvey merge_surveys(const std::vector<PartSurvey>& parts);

/// `count` >= 2 distinct x near evenly spaced quantiles, ends included, or all if there are fewer.
std::vector<double> distinct_quantiles(const Data& part, std::size_t count);

/// `whole` is the merged survey of all parts.
PartFactors factor_part(const Data& part, const PartSurvey& whole, const std::vector<double>& edges,
                        int degree);
PartFactors merge_factors(const std::vector<PartFactors>& parts, int degree);

/// Throws for options that no data would make valid.
void check_spline_options(const SplineOptions& options);

/// `sample` holds x spread like those of the whole, and is read only to place knots.
/// factors(edges) gives the merged factor_part of all parts; it is called again only if the data
/// needs more default knots.
SplineFit fit_spline_parts(const PartSurvey& whole, Weighting weighting, const Column& sample,
                           const std::function<PartFactors(const std::vector<double>&)>& factors,
                           const SplineOptions& options);

}  // namespace fastcurve::core
