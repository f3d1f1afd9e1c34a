// The vertices of straight lines. Two at the same x are the sides of a jump.
#pragma once

#include <cstddef>
#include <vector>

namespace fastcurve::core {

/// The first vertex of each line, among at least two.
inline std::vector<std::size_t> line_starts(const std::vector<double>& knots) {
  std::vector<std::size_t> starts{0};
  for (std::size_t v = 1; v + 1 < knots.size(); ++v) {
    if (v + 2 < knots.size() && knots[v + 1] == knots[v]) ++v;
    starts.push_back(v);
  }
  return starts;
}

}  // namespace fastcurve::core
