// How many levels the data support, under the noise that they show.
#pragma once

#include "models/segments/result.hpp"
#include "models/segments/series.hpp"

namespace fastcurve::core::segments {

Starts choose_levels(const Task& task, const SortedSeries& series, double rss_floor);

}  // namespace fastcurve::core::segments
