// Bins of about equal counts, from counts that a pass has given anyway.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace fastcurve::core {

/// Edges for so many bins of equal counts, were x even within each of the cells that has these.
inline std::vector<double> even_edges(const std::vector<double>& edges,
                                      const std::vector<double>& counts, std::size_t bins) {
  const double step = std::accumulate(counts.begin(), counts.end(), 0.0) / bins;
  std::vector<double> even(bins + 1, edges.back());
  even.front() = edges.front();
  double before = 0.0;
  for (std::size_t b = 1, c = 0; b < bins; ++b) {
    while (before + counts[c] <= step * b) before += counts[c++];
    const double half = (edges[c + 1] / 2 - edges[c] / 2) * ((step * b - before) / counts[c]);
    even[b] = edges[c] + half + half;
  }
  return even;
}

}  // namespace fastcurve::core
