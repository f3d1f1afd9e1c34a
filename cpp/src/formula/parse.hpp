// The one parser. It keeps its own stacks, so no nesting can exhaust the machine's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formula/graph.hpp"

namespace fastcurve::formula {

inline constexpr double kPi = 3.14159265358979323846;

/// Adds the formula to `graph` and returns its root. Parameter j is names[j]; other names are
/// appended as they appear. Throws std::invalid_argument for anything but a formula.
Id parse(std::string_view text, std::vector<std::string>& names, Graph& graph);

/// Whether this is a name, and neither x, pi nor a function.
bool can_name_parameter(std::string_view name);

}  // namespace fastcurve::formula
