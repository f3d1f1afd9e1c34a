// Planning a pass from a few candidate points, and finding better candidates.
#pragma once

#include "models/polynomial/pass.hpp"

namespace fastcurve::core {

/// The condition of A that Leja points of the whole data reach, with room to spare.
inline double newton_condition_limit(int degree) { return 400.0 + 10.0 * degree * degree; }

/// Throws the error for data that no basis keeps within range.
[[noreturn]] void refuse_range();

/// Nodes and a pilot, from at least one candidate. A candidate's weight may be that of many rows.
PassPlan make_plan(const Rows& rows, const Points& candidates, int degree);

/// Some of the rows whose x lie furthest out, beyond `known`. It reads only x, and checks nothing.
Points outposts(const Rows& rows, Interval known, int degree);

/// Reads and checks every row, for the candidates that a sample can miss: the Leja points of the
/// whole data, by a tournament among tiles, and the row with the largest |y|.
Points survey(const Rows& rows, int degree);

/// Gives each candidate the weight of all the data that polynomials cannot tell from it, 1 / (N^T
/// A^-1 N), the Christoffel function. Nodes chosen by these weights respect a dense cluster, which
/// its single rows understate.
void weigh_by_mass(Points& candidates, const NewtonBasis& basis, const WideMatrix& A,
                   int weight_exponent);

}  // namespace fastcurve::core
