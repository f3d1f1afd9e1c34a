// How many levels the data support, under the noise that they show.
#pragma once

#include "models/segments/evidence.hpp"
#include "models/segments/result.hpp"
#include "models/segments/series.hpp"

namespace fastcurve::core::segments {

struct Levels {
  Starts starts;
  /// Whether their residuals are known to look independent and even.
  bool is_plain = false;
};

Levels choose_levels(const Task& task, const SortedSeries& series, const Units& units,
                     double rss_floor);

/// `levels` is that of the noise at each point, or empty if it is even.
ResidualSums residuals_of(const SortedSeries& series, const Starts& starts,
                          const std::vector<double>& levels = {});

}  // namespace fastcurve::core::segments
