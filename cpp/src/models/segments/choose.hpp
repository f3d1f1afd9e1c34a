// The search for the best knots on a table, their number included.
#pragma once

#include "models/segments/search.hpp"

namespace fastcurve::core::segments {

/// About the RSS that noise alone would leave, from separate lines through many short runs.
double noise_rss(const Table& table, std::int64_t rows);

/// The table must have room for the segments. The result is no worse than `known`, if given.
Chain search(const Table& table, const Goal& goal, const Knots& known = {});

}  // namespace fastcurve::core::segments
