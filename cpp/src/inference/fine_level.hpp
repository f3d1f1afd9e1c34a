// A level of noise that changes along x, as the finest differences show it.
#pragma once

#include "inference/differences.hpp"
#include "inference/places.hpp"

namespace fastcurve::core {

/// From the squares of the finest differences; null unless their stretches clearly differ.
std::shared_ptr<const Curve> fine_level(const Places& places, const BlockMeans& blocks,
                                        const std::vector<double>& squares, double least,
                                        Interval domain);

/// Divides the level out of the blocks, and returns its mean square.
double level_out(const Curve& level, const Places& places, BlockMeans& blocks);

}  // namespace fastcurve::core
