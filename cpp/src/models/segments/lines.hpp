// Straight segments, joined or with jumps.
#pragma once

#include "models/segments/result.hpp"

namespace fastcurve::core::segments {

SegmentsFit fit_lines(const Task& task);

}  // namespace fastcurve::core::segments
