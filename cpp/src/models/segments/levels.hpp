// Flat levels with jumps between them.
#pragma once

#include "models/segments/result.hpp"

namespace fastcurve::core::segments {

SegmentsFit fit_levels(const Task& task);

}  // namespace fastcurve::core::segments
