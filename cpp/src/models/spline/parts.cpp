// Serves a spline's search from one pass over the parts, as far as that reaches.
#include <algorithm>
#include <numeric>

#include "fastcurve/core/piecewise.hpp"
#include "inference/with_noise.hpp"
#include "linalg/scaling.hpp"
#include "models/spline/part_summary.hpp"
#include "models/spline/result.hpp"
#include "models/spline/scatter.hpp"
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

PartRequest first_request(const SplineOptions& options, bool examined) {
  PartRequest request{options.degree, 0, examined || !options.knots,
                      options.knots.value_or(std::vector<double>())};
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

/// The curve must be one polynomial of the cells' degree over the rows of each.
ResidualCells residual_cells(const Curve& curve, const CellData& data, const Survey& survey) {
  const CellUnits units = survey.units();
  const int width = data.factors.width();
  const double x_scale = unit_scale(survey.x.upper - survey.x.lower);
  const auto& pieces = dynamic_cast<const PiecewisePolynomial&>(curve).pieces();
  ResidualCells found{{},
                      units.weight_exponent,
                      -exponent_of(units.y_scale),
                      std::max(std::abs(survey.y.lower), std::abs(survey.y.upper)) * units.y_scale};
  for (const CellMean& mean : cell_means(data)) {
    const std::size_t c = mean.cell;
    const double edge = data.cells.edges()[c];
    const std::size_t piece = std::upper_bound(pieces.breaks.begin(), pieces.breaks.end(), mean.x) -
                              pieces.breaks.begin();
    // The piece, less the data's line, in the cell's variable.
    BandRow p{};
    std::copy_n(&pieces.coef[piece * width], width, p.begin());
    for (int i = 1; i < width; ++i) {
      for (int k = width - 1; k >= i; --k)
        p[k - 1] += p[k] * ((edge - pieces.origins[piece]) * pieces.scale);
    }
    p[0] -= units.level;
    for (double& term : p) term *= units.y_scale;
    p[0] -= data.offset + data.slope * ((edge - survey.x.lower) * x_scale);
    p[1] -= data.slope;
    for (int i = 1; i < width; ++i) {
      for (int k = i; k < width; ++k) p[k] *= pieces.scale / data.cells.scale(c);
    }
    double squares = data.leftovers[c];
    double miss = 0.0;
    for (int k = width - 1; k >= 0; --k) {
      const Equation row = data.factors.equation(c * width + k);
      miss = row.target;
      for (int l = k; l < width; ++l) miss -= row.a[l - k] * p[l];
      squares += row.weight * miss * miss;
    }
    found.cells.push_back(
        ResidualCell::of_moments(mean.x, data.counts[c], mean.weight, mean.weight * miss, squares));
    if (data.squared_weights[c] > 0.0) found.cells.back().weight_squares = data.squared_weights[c];
  }
  return found;
}

}  // namespace

SplineFit fit_spline_parts(const std::function<Packed(const Packed&)>& pass, Weighting weighting,
                           const SplineOptions& options) {
  check_spline_options(options);
  const int degree = options.degree;
  const bool examined = examines_noise(options.noise, weighting);
  const Part whole = Part::unpacked(pass(first_request(options, examined).packed()), degree);
  if (whole.survey.n == 0) {
    refuse("no points are left to fit: every part is empty or has no usable row");
  }
  SplineSource source{whole.survey, weighting, {}, {}, nullptr, {}};
  const auto n = static_cast<double>(whole.survey.n);
  if (const std::vector<double>& counts = whole.factors.counts; !counts.empty()) {
    source.most_ready_rows = *std::max_element(counts.begin(), counts.end());
    if (options.knots || (whole.survey.n >= kLeastRowsForGrid &&
                          n >= kLeastGridQuantiles * source.most_ready_rows)) {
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
  Part again;
  const Part* last = &whole;  // whose cells fit the last knots
  source.factors = [&](const Cells& cells) {
    const std::vector<double>& edges = cells.edges();
    if (std::includes(whole.edges.begin(), whole.edges.end(), edges.begin(), edges.end())) {
      last = &whole;
      return over_cells(cells, whole);
    }
    again = Part::unpacked(pass(PartRequest{degree, 0, examined, edges}.packed()), degree);
    last = &again;
    if (again.survey.n != whole.survey.n) refuse_changed_data();
    again.factors.change_units(again.survey.units(), whole.survey.units());
    return over_cells(cells, again);
  };
  SplineFit fit = make_fit(source, choose(source, options), options);
  if (examined) {
    const CellData data(Cells(last->edges), last->factors, whole.survey);
    static_cast<Fit&>(fit) =
        with_noise(fit, residual_cells(*fit.curve(), data, whole.survey), options.noise);
  }
  return fit;
}

}  // namespace fastcurve::core
