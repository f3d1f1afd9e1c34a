// The statistics that every fit reports, from its sums of squares.
#pragma once

#include "fastcurve/core/fit.hpp"
#include "linalg/wide.hpp"

namespace fastcurve::core {

/// `total` is the weighted sum of squares of y about its weighted mean.
Statistics make_statistics(std::int64_t n, const Wide& rss, const Wide& total, double edf,
                           Weighting weighting);

/// rss / (n - edf), or NaN if no degree of freedom is left.
Wide residual_variance(std::int64_t n, const Wide& rss, double edf);

}  // namespace fastcurve::core
