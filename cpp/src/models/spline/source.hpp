// All that a spline fit asks of its data, wherever that is held.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "fastcurve/core/spline.hpp"
#include "inference/fine_noise.hpp"
#include "models/spline/problem.hpp"

namespace fastcurve::core {

/// What a plan keeps from one solve to the next. None of it depends on y or the weights.
struct SplineMemory {
  std::int64_t n = 0;  // of the rows behind the quantiles
  std::map<std::size_t, std::vector<double>> quantiles;
  std::optional<Cells> cells;     // between the last knots that were not chosen from y
  std::vector<Equation> penalty;  // the plain one on those, or empty
};

struct SplineSource {
  Survey survey;  // of at least one row
  Weighting weighting = Weighting::none;
  /// spaced_by_rank of all the data, or near it.
  std::function<std::vector<double>(std::size_t count)> quantiles;
  /// factor_cells over all the data, in the survey's units.
  std::function<CellFactors(const Cells&)> factors;
  /// Null if the rows are held elsewhere.
  const Data* in_memory = nullptr;
  /// If not empty, edges whose factors cost no pass, and the most rows between two of them.
  std::vector<double> ready_edges;
  double most_ready_rows = 0.0;
  SplineMemory* memory = nullptr;
};

/// Keeps a reference to the rows. The knots will span `domain` as well as them.
SplineSource source_of(const Rows& rows, int degree, Interval domain = Survey().x);

CellData read_cells(const SplineSource& source, std::vector<double> edges);

/// The knots and the smoothing, settled.
struct Choice {
  CellData data;
  SplineProblem problem;
  SplineSolution solution;
  Smoothing smoothing;   // in the caller's units
  FineNoise noise = {};  // as read for an automatic choice
};

/// With the knots and the smoothing of the step's previous fit, unless it selects.
SplineOptions options_for(SplineOptions options, const Step& step);

/// The options must have passed check_spline_options.
Choice choose(const SplineSource& source, const SplineOptions& options);

}  // namespace fastcurve::core
