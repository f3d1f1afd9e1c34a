// Rows as cells: in the table's units, in order of x, and with equal x merged.
#pragma once

#include <vector>

#include "models/segments/line.hpp"
#include "models/segments/units.hpp"
#include "summary/cell_sums.hpp"

namespace fastcurve::core::segments {

std::vector<Line> collect_all(const Rows& rows, const Units& units);

/// The cells of each bin that is wanted, in one threaded pass over rows that have been checked.
std::vector<std::vector<Line>> collect_bins(const Rows& rows, const Units& units,
                                            const Cells& edges, const std::vector<char>& wanted);

}  // namespace fastcurve::core::segments
