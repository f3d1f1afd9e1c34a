// The summary of some of a spline's rows. Each part takes its own units and its own outer edges, so
// that nothing need be known of the data beforehand.
#pragma once

#include <vector>

#include "fastcurve/core/spline_parts.hpp"
#include "ranks/sketch.hpp"
#include "summary/cell_factors.hpp"

namespace fastcurve::core {

struct PartRequest {
  int degree = 0;
  /// If positive, the knots are yet to be placed: make a sketch of this size.
  std::size_t sketch_size = 0;
  bool grid = false;          // whether to cut at a grid, as well as at the knots
  std::vector<double> knots;  // ascending

  Packed packed() const;
  static PartRequest unpacked(const Packed& values);
};

struct Part {
  Survey survey;
  Sketch sketch;
  std::vector<double> edges;  // empty if no row counts, or x is too crowded for the grid
  CellFactors factors;        // in the survey's units

  Packed packed() const;
  static Part unpacked(const Packed& values, int degree);
};

}  // namespace fastcurve::core
