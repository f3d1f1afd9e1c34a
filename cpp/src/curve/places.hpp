// Where to look at a curve, so that nothing happens unseen between two places.
#pragma once

#include <vector>

#include "fastcurve/core/curve.hpp"

namespace fastcurve::core {

enum class Side : unsigned char { lower, upper };

/// Ascending: the ends of the finite range, the turning points, a few steps between each two of
/// them, and even steps over it all.
std::vector<double> places_within(const Curve& curve, Interval range);

/// From that end of the domain outward in doubling steps, for as long as the curve is finite.
std::vector<double> places_beyond(const Curve& curve, Side side);

}  // namespace fastcurve::core
