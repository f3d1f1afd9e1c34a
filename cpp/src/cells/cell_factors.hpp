// The cell sums as triangular factors, in which a solver loses no digits to squaring.
#pragma once

#include "cells/cell_sums.hpp"
#include "linalg/band.hpp"

namespace fastcurve::core {

/// The least-squares problem of a separate polynomial in each cell, in `units`. Unknown
/// c (degree + 1) + k is the coefficient of t^k in cell c, with t = (x - edges[c]) scale(c).
/// Those of other rows over the same cells join it by Band::merge.
Band factor_cells(const Rows& rows, const Cells& cells, int degree, const CellUnits& units);

}  // namespace fastcurve::core
