// Order statistics of x, which depend neither on the order of the rows nor on their units.
#pragma once

#include <vector>

#include "rows/survey.hpp"

namespace fastcurve::core {

/// `count` >= 2 distinct x at evenly spaced ranks, ends included, or all if there are fewer. Those
/// that fall on one x move on to others nearby. The memory needed follows `count`, not the rows.
std::vector<double> spaced_by_rank(const Rows& rows, const Survey& found, std::size_t count);

}  // namespace fastcurve::core
