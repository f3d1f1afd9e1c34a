// Order statistics of x, which depend neither on the order of the rows nor on their units.
#pragma once

#include <vector>

#include "fastcurve/core/data.hpp"

namespace fastcurve::core {

/// Ranking this many rows takes 32 MB.
inline constexpr std::size_t kMostRankedRows = std::size_t{1} << 21U;

/// `count` >= 2 distinct x near evenly spaced ranks, ends included, or all if there are fewer.
/// Ranking may copy the rows, so beyond `most_rows` a sample is ranked instead.
std::vector<double> spaced_by_rank(const Data& data, std::size_t count, std::size_t most_rows);

}  // namespace fastcurve::core
