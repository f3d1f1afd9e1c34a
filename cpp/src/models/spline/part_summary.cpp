#include "models/spline/part_summary.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "fastcurve/core/piecewise.hpp"
#include "linalg/scaling.hpp"
#include "models/spline/knots.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// The grid has 2^10 to 2^11 cells: about as many as a search for default knots starts from.
constexpr int kGridExponent = 10;
// A part in which this share of the rows lies in one cell shows that the grid will not serve.
constexpr std::size_t kCrowdedShare = 64;
// A smaller part is no evidence of that, and costs little either way.
constexpr std::int64_t kLeastRowsToJudge = 1 << 16;

/// The lengths of the lists, and then their values.
Packed joined(std::initializer_list<const std::vector<double>*> lists) {
  Packed values;
  for (const auto* list : lists) values.push_back(static_cast<double>(list->size()));
  for (const auto* list : lists) values.insert(values.end(), list->begin(), list->end());
  return values;
}

void require_summary(bool holds) {
  if (!holds) refuse("this is no summary of a part: all workers need the same fastcurve");
}

void split(const Packed& values, std::initializer_list<std::vector<double>*> lists) {
  require_summary(values.size() >= lists.size());
  const double* length = values.data();
  const double* next = length + lists.size();
  for (auto* list : lists) {
    require_summary(*length >= 0.0 && *length <= values.data() + values.size() - next);
    list->assign(next, next + static_cast<std::size_t>(*length++));
    next += list->size();
  }
}

/// A power of two that never shrinks as the range grows, so each grid lies within any coarser one.
double grid_width(Interval range) {
  return power_of_two(exponent_of(range.upper - range.lower) - kGridExponent);
}

std::vector<double> edges_within(const PartRequest& request, Interval range) {
  if (range.lower == range.upper) return {range.lower, range.upper};
  if (!request.grid) return knots_within(request.knots, range);
  const double width = grid_width(range);
  const double first = std::ceil(range.lower / width);
  std::vector<double> grid = request.knots;
  for (int i = 0; (first + i) * width < range.upper; ++i) grid.push_back((first + i) * width);
  return knots_within(std::move(grid), range);
}

bool is_crowded(const Part& part, std::size_t sketch_size) {
  if (part.survey.n < kLeastRowsToJudge) return false;
  const std::vector<double>& x = part.sketch.x;
  const std::size_t step = sketch_size / kCrowdedShare;
  for (std::size_t i = step; i < x.size(); i += step) {
    if (x[i] - x[i - step] < grid_width(part.survey.x)) return true;
  }
  return x.size() < sketch_size;  // heavy ties
}

}  // namespace

Packed PartRequest::packed() const {
  const std::vector<double> numbers{static_cast<double>(degree), static_cast<double>(sketch_size),
                                    grid ? 1.0 : 0.0};
  return joined({&numbers, &knots});
}

PartRequest PartRequest::unpacked(const Packed& values) {
  std::vector<double> numbers;
  std::vector<double> knots;
  split(values, {&numbers, &knots});
  require_summary(numbers.size() == 3 && numbers[0] >= 1 &&
                  numbers[0] <= PiecewisePolynomial::kMostDegree);
  return {static_cast<int>(numbers[0]), static_cast<std::size_t>(numbers[1]), numbers[2] != 0.0,
          std::move(knots)};
}

Packed Part::packed() const {
  const std::vector<double> numbers{static_cast<double>(survey.n),
                                    survey.x.lower,
                                    survey.x.upper,
                                    survey.y.lower,
                                    survey.y.upper,
                                    static_cast<double>(survey.weight_exponent),
                                    factors.band.leftover};
  return joined({&numbers, &sketch.x, &sketch.mass, &edges, &factors.band.values, &factors.counts,
                 &factors.squared_weights, &factors.leftovers});
}

Part Part::unpacked(const Packed& values, int degree) {
  Part part;
  std::vector<double> numbers;
  std::vector<double> band;
  CellFactors& factors = part.factors;
  split(values, {&numbers, &part.sketch.x, &part.sketch.mass, &part.edges, &band, &factors.counts,
                 &factors.squared_weights, &factors.leftovers});
  require_summary(numbers.size() == 7);
  part.survey = {static_cast<std::int64_t>(numbers[0]),
                 {numbers[1], numbers[2]},
                 {numbers[3], numbers[4]},
                 static_cast<int>(numbers[5])};
  if (part.edges.empty()) return part;
  factors.band = Band((part.edges.size() - 1) * (degree + 1), degree + 1);
  require_summary(band.size() == factors.band.values.size());
  factors.band.values = std::move(band);
  factors.band.leftover = numbers[6];
  return part;
}

Packed summarise_part(const Packed& request, const Data& part) {
  const PartRequest asked = PartRequest::unpacked(request);
  const Rows rows(part);
  Part found{survey(rows), {}, {}, {}};
  if (found.survey.n == 0) return found.packed();
  if (asked.sketch_size > 0) {
    found.sketch = Sketch(rows, found.survey, asked.sketch_size);
    if (is_crowded(found, asked.sketch_size)) return found.packed();
  }
  found.edges = edges_within(asked, found.survey.x);
  // Rows on a knot belong to the cell that starts there, which here has no width.
  const auto [lower, upper] = found.survey.x;
  if (lower < upper && std::binary_search(asked.knots.begin(), asked.knots.end(), upper)) {
    found.edges.push_back(upper);
  }
  found.factors = factor_cells(rows, Cells(found.edges), asked.degree, found.survey.units());
  return found.packed();
}

Packed merge_parts(const Packed& request, const std::vector<Packed>& summaries) {
  const PartRequest asked = PartRequest::unpacked(request);
  std::vector<Part> parts;
  for (const Packed& summary : summaries) {
    Part part = Part::unpacked(summary, asked.degree);
    if (part.survey.n > 0) parts.push_back(std::move(part));
  }
  Part whole;
  std::vector<const Sketch*> sketches;
  bool all_cut = !parts.empty();
  for (const Part& part : parts) {
    whole.survey.add(part.survey);
    sketches.push_back(&part.sketch);
    all_cut = all_cut && !part.edges.empty();
  }
  whole.sketch = Sketch(sketches, asked.sketch_size);
  if (!all_cut) return whole.packed();

  whole.edges = edges_within(asked, whole.survey.x);
  const Cells cells(whole.edges);
  whole.factors = CellFactors(cells.size(), asked.degree);
  for (Part& part : parts) {
    part.factors.change_units(part.survey.units(), whole.survey.units());
    whole.factors.merge_finer(cells, part.factors, Cells(std::move(part.edges)));
  }
  return whole.packed();
}

}  // namespace fastcurve::core
