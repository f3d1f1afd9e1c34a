// The factors of cells whose points are too few, tied or huddled for their moments to tell.
#pragma once

#include "summary/cell_factors.hpp"

namespace fastcurve::core {

/// As factor_cells, for the wanted cells alone, by rotating their rows in one by one.
CellFactors rotate_rows(const Rows& rows, const Cells& cells, int degree, const CellUnits& units,
                        const std::vector<char>& wanted);

}  // namespace fastcurve::core
