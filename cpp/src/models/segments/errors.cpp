#include "models/segments/errors.hpp"

#include <algorithm>
#include <memory>

#include "curve/vertices.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "linalg/wide.hpp"
#include "ranks/select.hpp"

namespace fastcurve::core::segments {
namespace {

/// The root of what the profile's variances add to those of the lines; empty if it has none.
Pieces excess_deviation(const std::vector<Line>& lines, const std::vector<double>& knots,
                        const Profile& profile, const Units& units) {
  Pieces pieces{1, {}, {}, {}, units.x_scale};
  if (profile.x.empty()) return pieces;
  const auto excess = [&](std::size_t p, const Line& line) {
    return std::sqrt(std::max(0.0, profile.variances[p] - line.variance(profile.x[p])));
  };
  const auto add = [&](std::size_t p, const Line& line, double slope) {
    const double origin = units.to_caller(profile.x[p]);
    if (!pieces.origins.empty()) pieces.breaks.push_back(origin);
    pieces.origins.push_back(origin);
    pieces.coef.insert(pieces.coef.end(), {excess(p, line), std::isfinite(slope) ? slope : 0.0});
  };
  // Beyond the data it grows as the error of the end segment's slope does.
  const auto add_end = [&](std::size_t p, const Line& line) {
    add(p, line, excess(p, line) / (profile.x[p] - line.x));
  };
  add_end(0, lines.front());
  for (std::size_t p = 0, j = 0; p + 1 < profile.x.size(); ++p) {
    const double from = units.to_caller(profile.x[p]);
    if (from == units.to_caller(profile.x[p + 1])) continue;
    while (from >= knots[j + 1]) ++j;
    const double rise = excess(p + 1, lines[j]) - excess(p, lines[j]);
    add(p, lines[j], rise / (profile.x[p + 1] - profile.x[p]));
  }
  add_end(profile.x.size() - 1, lines.back());
  return pieces;
}

/// The standard error of something that has this variance for unit noise, times `unit`.
double error_of(const Estimates& estimates, double variance, const Wide& unit = 1.0) {
  if (std::isnan(estimates.noise) || variance == HUGE_VAL) return estimates.noise + HUGE_VAL;
  return static_cast<double>(
      ldexp(unit * estimates.noise * std::sqrt(variance), -estimates.units.y.weight_exponent / 2));
}

/// Of the step between the lines on the two sides of the break at this x, before segment j.
double step_variance(const Estimates& estimates, std::size_t j, double x) {
  const double at = estimates.units.to_table(x);
  return estimates.lines[j - 1].variance(at) + estimates.lines[j].variance(at);
}

/// The interval of so many standard errors for the break before segment j.
Interval interval_at(const Profile& profile, std::size_t j, const Units& units, double errors) {
  const Interval ends = read_ends(&profile.ends[2 * (j - 1) * kProfileLevels], errors);
  return {units.to_caller(ends.lower), units.to_caller(ends.upper)};
}

/// Where points may well lie on the other side of a jump, the band must reach the curve there.
Pieces jump_deviation(const Estimates& estimates, const Profile& profile) {
  const std::vector<double>& knots = estimates.knots;
  const std::vector<std::size_t> starts = line_starts(knots);
  Pieces pieces{0, {}, {knots.front()}, {0.0}, estimates.units.x_scale};
  const auto add = [&](double x, double value) {
    if (!pieces.breaks.empty() && x <= pieces.breaks.back()) {
      pieces.coef.back() = value;
      return;
    }
    pieces.breaks.push_back(x);
    pieces.origins.push_back(x);
    pieces.coef.push_back(value);
  };
  for (std::size_t j = 1; j < starts.size() && !profile.ends.empty(); ++j) {
    const std::size_t v = starts[j];
    const double size = estimates.values[v] - estimates.values[starts[j - 1] + 1];
    const double deviation =
        std::abs(size / estimates.noise) / (kBandErrors * std::sqrt(profile.inflation));
    if (!(deviation > 0.0 && deviation < HUGE_VAL)) continue;
    const Interval usual = interval_at(profile, j, estimates.units, kBandErrors);
    const Interval gap = interval_at(profile, j, estimates.units, 0.0);
    const double from = usual.lower < gap.lower ? std::nextafter(usual.lower, HUGE_VAL) : knots[v];
    const double to = usual.upper > gap.upper ? std::min(usual.upper, knots[v + 1]) : knots[v];
    if (!(from < to)) continue;
    add(from, deviation);
    add(to, 0.0);
  }
  if (pieces.breaks.empty()) pieces.coef.clear();
  return pieces;
}

}  // namespace

std::vector<Line> error_lines(const Table& table, const Knots& knots, bool searched) {
  const Sides sides(table, knots);
  std::vector<Line> lines = sides.own;
  for (int j = 0; j < static_cast<int>(lines.size()); ++j) {
    if (!searched) {
      lines[j] = sides.line(j);
    } else if (table.is_on_cell(knots[j + 1])) {
      lines[j] = lines[j] + table[knots[j + 1].cell];
    }
  }
  return lines;
}

// A bend moves by the error of the step between its lines, over the change in slope. A jump has no
// such error, so it gets that which its interval implies.
std::vector<double> breakpoint_errors(const Estimates& estimates, const Profile& profile) {
  const std::vector<double>& knots = estimates.knots;
  const std::vector<std::size_t> starts = line_starts(knots);
  const auto slope = [&](std::size_t v) {
    return (Wide(estimates.values[v + 1]) - estimates.values[v]) / (Wide(knots[v + 1]) - knots[v]);
  };
  std::vector<double> errors(starts.size() - 1);
  for (std::size_t j = 1; j < starts.size() && estimates.searched; ++j) {
    if (starts[j] > starts[j - 1] + 1) {
      const Interval usual = interval_at(profile, j, estimates.units, kBandErrors);
      const double error =
          (usual.upper / 2 - usual.lower / 2) / (kBandErrors * std::sqrt(profile.inflation));
      errors[j - 1] = std::isnan(estimates.noise) ? estimates.noise : error;
      continue;
    }
    const Wide turn = abs(slope(starts[j]) - slope(starts[j - 1]));
    errors[j - 1] =
        turn > 0.0 ? error_of(estimates, step_variance(estimates, j, knots[starts[j]]), 1.0 / turn)
                   : error_of(estimates, HUGE_VAL);
  }
  return errors;
}

Uncertainty uncertainty_of(const Estimates& estimates, const Profile& profile) {
  const Units& units = estimates.units;
  const bool is_flat = estimates.form == SegmentsForm::flat;
  const std::vector<std::size_t> starts = line_starts(estimates.knots);
  std::vector<double> edges;
  edges.reserve(starts.size() + 1);
  for (const std::size_t v : starts) edges.push_back(estimates.knots[v]);
  const int exponent = -units.y.weight_exponent / 2;
  const auto deviation = [&](double variance) { return std::ldexp(std::sqrt(variance), exponent); };

  // On each segment, the errors of the line's level at its centre and of its slope are independent.
  Pieces level{1, {edges.begin() + 1, edges.end()}, edges, {}, units.x_scale};
  Pieces tilt = level;
  edges.push_back(estimates.knots.back());
  Uncertainty result;
  std::vector<double>& errors = result.standard_errors;
  for (std::size_t j = 0; j < starts.size(); ++j) {
    const Line& line = estimates.lines[j];
    level.coef.insert(level.coef.end(), {deviation(1.0 / line.weight), 0.0});
    errors.push_back(is_flat ? error_of(estimates, 1.0 / line.weight)
                             : error_of(estimates, 1.0 / line.spread, units.x_scale));
    if (is_flat) continue;
    const double steepness = deviation(1.0 / line.spread);
    tilt.coef.insert(tilt.coef.end(), {steepness * (units.to_table(edges[j]) - line.x), steepness});
  }
  Pieces excess = excess_deviation(estimates.lines, edges, profile, units);
  for (double& value : excess.coef) value = std::ldexp(value, exponent);
  Pieces jump = jump_deviation(estimates, profile);
  for (const Pieces* pieces : {&level, &tilt, &excess, &jump}) {
    if (pieces->coef.empty()) continue;
    result.components.push_back(
        std::make_shared<PiecewisePolynomial>(*pieces, Interval{edges.front(), edges.back()}));
  }

  for (const double error : breakpoint_errors(estimates, profile)) errors.push_back(error);
  for (std::size_t j = 1; j < starts.size() && estimates.form != SegmentsForm::joined; ++j) {
    const bool jumps = starts[j] > starts[j - 1] + 1;
    errors.push_back(jumps ? error_of(estimates, step_variance(estimates, j, edges[j])) : 0.0);
  }
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const std::size_t count = starts.size();
    const std::size_t j = i < count ? i : 1 + (i - count) % (count - 1);
    const double middle = midpoint(edges[j], edges[j + 1]);
    result.places.push_back(i >= count ? Interval{edges[j], edges[j]}
                            : is_flat  ? Interval{middle, middle}
                                       : Interval{edges[j], edges[j + 1]});
  }
  result.stretches = std::move(edges);
  return result;
}

}  // namespace fastcurve::core::segments
