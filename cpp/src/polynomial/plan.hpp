// Planning a pass from a few candidate points, and finding better candidates.
#pragma once

#include "polynomial/pass.hpp"

namespace fastcurve::core {

/// Nodes and a pilot, from at least one candidate. A candidate's weight may be that of many rows.
Plan make_plan(const Rows& rows, const Points& candidates, int degree);

/// Reads and checks every row, for the candidates that a sample can miss: the Leja points of the
/// whole data, by a tournament among tiles, and the row with the largest |y|.
Points survey(const Rows& rows, int degree);

/// Gives each candidate the weight of all the data that polynomials cannot tell from it, 1 / (N^T
/// A^-1 N), the Christoffel function. Nodes chosen by these weights respect a dense cluster, which
/// its single rows understate.
void weigh_by_mass(Points& candidates, const NewtonBasis& basis, const WideMatrix& A,
                   int weight_exponent);

}  // namespace fastcurve::core
