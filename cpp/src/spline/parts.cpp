#include <utility>

#include "cells/quantiles.hpp"
#include "fastcurve/core/spline_parts.hpp"
#include "runtime/errors.hpp"
#include "spline/source.hpp"

namespace fastcurve::core {
namespace {

PartSurvey packed(const Survey& found) {
  return {static_cast<double>(found.n),
          found.x.lower,
          found.x.upper,
          found.y.lower,
          found.y.upper,
          static_cast<double>(found.weight_exponent)};
}

Survey to_survey(const PartSurvey& part) {
  if (part.size() != packed(Survey()).size()) refuse("this is no survey of a part");
  return {static_cast<std::int64_t>(part[0]),
          {part[1], part[2]},
          {part[3], part[4]},
          static_cast<int>(part[5])};
}

PartFactors packed(Band band) {
  band.values.push_back(band.leftover);
  return std::move(band.values);
}

Band to_band(PartFactors part, int degree) {
  const std::size_t rows = part.size() / (degree + 2);
  if (rows <= static_cast<std::size_t>(degree) || part.size() != rows * (degree + 2) + 1) {
    refuse("these are no factors of degree ", degree);
  }
  Band band(rows - degree, degree + 1);
  band.leftover = part.back();
  part.pop_back();
  band.values = std::move(part);
  return band;
}

void check_degree(int degree) {
  SplineOptions options;
  options.degree = degree;
  check_spline_options(options);
}

void check_size(const Band& band, std::size_t size) {
  if (band.size() != size) refuse("the parts were summed over different cells");
}

}  // namespace

PartSurvey survey_part(const Data& part) { return packed(survey(Rows(part))); }

PartSurvey merge_surveys(const std::vector<PartSurvey>& parts) {
  Survey total;
  for (const PartSurvey& part : parts) total.add(to_survey(part));
  return packed(total);
}

std::vector<double> distinct_quantiles(const Data& part, std::size_t count) {
  constexpr std::size_t kRowsPerQuantile = 16;  // more would cost more than summing the part
  return spaced_by_rank(part, count, kRowsPerQuantile * count);
}

PartFactors factor_part(const Data& part, const PartSurvey& whole, const std::vector<double>& edges,
                        int degree) {
  check_degree(degree);
  return packed(factor_cells(Rows(part), Cells(edges), degree, to_survey(whole).units()));
}

PartFactors merge_factors(const std::vector<PartFactors>& parts, int degree) {
  check_degree(degree);
  Band total = to_band(parts.at(0), degree);
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const Band band = to_band(parts[i], degree);
    check_size(band, total.size());
    total.merge(band);
  }
  return packed(std::move(total));
}

SplineFit fit_spline_parts(const PartSurvey& whole, Weighting weighting, const Column& sample,
                           const std::function<PartFactors(const std::vector<double>&)>& factors,
                           const SplineOptions& options) {
  check_spline_options(options);
  const Survey found = to_survey(whole);
  if (found.n == 0) refuse("no points are left to fit: every part is empty or has no usable row");
  const auto of_cells = [&](const Cells& cells) {
    Band band = to_band(factors(cells.edges()), options.degree);
    check_size(band, cells.size() * band.width());
    if (band.rank() == 0) refuse("the data changed between two passes over it");
    return band;
  };
  return fit_source(
      {found, weighting,
       [&](std::size_t count) { return spaced_by_rank(Data(sample, sample), count, 0); }, of_cells},
      options);
}

}  // namespace fastcurve::core
