// Starting values from the data alone.
#pragma once

#include <vector>

#include "models/formula/descent.hpp"

namespace fastcurve::formula {

/// The best minima on cell means of these rows, which are sorted by x and have weights near 1: the
/// lowest, then any that the means cannot tell from it. The parameters outside `open` start from
/// `start`. `fineness` multiplies the number of cells. Empty if no trial is finite.
std::vector<Candidate> search(const Problem& problem, const Rules& rules, const core::Points& rows,
                              double y_norm, const Numbers& start, ParameterSet open,
                              std::size_t fineness, Descent& descent);

/// Moves each threshold of a comparison, in which the formula has no slope, to its best place
/// between two of the same rows. Returns whether any moved.
bool place_jumps(const Problem& problem, const Rules& rules, const core::Points& rows,
                 const Sample& sample, const Triangle& t, Descent& descent, Candidate& candidate);

/// Gives parameters the signs of their starts, and like terms their order, if the curve stays.
/// Returns whether anything changed.
bool follow_start(const Problem& problem, const Sample& sample, Descent& descent,
                  Candidate& candidate);

/// Among parameters that give the same curve, takes positive ones, small phases, and like terms in
/// ascending order, or the slowest wave first. Only those in `open` change, with the linear ones.
void tidy(const Problem& problem, const Rules& rules, const Sample& sample, ParameterSet open,
          Descent& descent, Candidate& candidate);

/// The same for the conventions of a named formula. Returns whether anything changed.
bool follow_conventions(const Problem& problem, Numbers& values);

}  // namespace fastcurve::formula
