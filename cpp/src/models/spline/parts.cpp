// Serves a spline's search from one pass over the parts, as far as that reaches.
#include <algorithm>
#include <numeric>

#include "models/spline/part_summary.hpp"
#include "models/spline/source.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// More than a first search for default knots takes, should one part hold all the data.
constexpr double kLeastSketch = 4096.0;
constexpr double kSketchPerKnot = 4.0;
// Below this, another pass costs little, and gives the knots that a local fit has.
constexpr std::int64_t kLeastRowsForGrid = 100000;
// The grid serves if it is as fine as this many quantiles, also where x is densest.
constexpr double kLeastGridQuantiles = 256.0;
// Then an edge of the grid misses a quantile by at most a sixteenth of the way to the next.
constexpr double kGridCellsPerKnot = 16.0;

PartRequest first_request(const SplineOptions& options) {
  PartRequest request{options.degree, 0, options.knots.value_or(std::vector<double>())};
  std::sort(request.knots.begin(), request.knots.end());
  if (options.knots) return request;
  const double knots = options.knot_count ? *options.knot_count
                                          : std::min<double>(options.edf.value_or(0.0), kMostKnots);
  request.sketch_size = static_cast<std::size_t>(std::max(kLeastSketch, kSketchPerKnot * knots));
  return request;
}

std::vector<double> edges_near_quantiles(const Part& whole, std::size_t count) {
  const std::vector<double>& counts = whole.factors.counts;
  std::vector<double> before(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), before.begin() + 1);
  std::vector<double> edges(count, whole.edges.back());
  for (std::size_t i = 0; i + 1 < count; ++i) {
    const double rank = before.back() * static_cast<double>(i) / static_cast<double>(count - 1);
    edges[i] = whole.edges[std::lower_bound(before.begin(), before.end(), rank) - before.begin()];
  }
  return edges;
}

CellFactors over_cells(const Cells& cells, const Part& part) {
  CellFactors factors(cells.size(), part.factors.band.width() - 1);
  factors.merge_finer(cells, part.factors, Cells(part.edges));
  return factors;
}

}  // namespace

SplineFit fit_spline_parts(const std::function<Packed(const Packed&)>& pass, Weighting weighting,
                           const SplineOptions& options) {
  check_spline_options(options);
  const int degree = options.degree;
  const Part whole = Part::unpacked(pass(first_request(options).packed()), degree);
  if (whole.survey.n == 0) {
    refuse("no points are left to fit: every part is empty or has no usable row");
  }
  SplineSource source{whole.survey, weighting, {}, {}, nullptr, {}};
  const auto n = static_cast<double>(whole.survey.n);
  if (const std::vector<double>& counts = whole.factors.counts; !counts.empty()) {
    source.most_ready_rows = *std::max_element(counts.begin(), counts.end());
    if (whole.survey.n >= kLeastRowsForGrid && n >= kLeastGridQuantiles * source.most_ready_rows) {
      source.ready_edges = whole.edges;
    }
  }
  source.quantiles = [&](std::size_t count) {
    const double rows_per_knot = n / static_cast<double>(count);
    return !source.ready_edges.empty() &&
                   rows_per_knot >= kGridCellsPerKnot * source.most_ready_rows
               ? edges_near_quantiles(whole, count)
               : whole.sketch.quantiles(count);
  };
  source.factors = [&](const Cells& cells) {
    const std::vector<double>& edges = cells.edges();
    if (std::includes(whole.edges.begin(), whole.edges.end(), edges.begin(), edges.end())) {
      return over_cells(cells, whole);
    }
    Part again = Part::unpacked(pass(PartRequest{degree, 0, edges}.packed()), degree);
    if (again.survey.n != whole.survey.n) refuse_changed_data();
    again.factors.change_units(again.survey.units(), whole.survey.units());
    return over_cells(cells, again);
  };
  return fit_source(source, options);
}

}  // namespace fastcurve::core
