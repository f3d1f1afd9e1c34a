#include "models/segments/errors.hpp"

#include <algorithm>
#include <memory>

#include "fastcurve/core/piecewise.hpp"
#include "linalg/wide.hpp"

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

Uncertainty uncertainty_of(const std::vector<Line>& lines, const std::vector<double>& knots,
                           const std::vector<double>& values, const Profile& profile,
                           const Units& units, double noise, bool searched) {
  const std::size_t count = lines.size();
  const int exponent = -units.y.weight_exponent / 2;
  const auto deviation = [&](double variance) { return std::ldexp(std::sqrt(variance), exponent); };
  const auto error = [&](double variance, const Wide& unit) {
    if (std::isnan(noise) || variance == HUGE_VAL) return noise + HUGE_VAL;
    return static_cast<double>(ldexp(unit * noise * std::sqrt(variance), exponent));
  };

  // On each segment, the errors of the line's level at its centre and of its slope are independent.
  Pieces level{
      1, {knots.begin() + 1, knots.end() - 1}, {knots.begin(), knots.end() - 1}, {}, units.x_scale};
  Pieces tilt = level;
  Uncertainty result;
  for (std::size_t j = 0; j < count; ++j) {
    const Line& line = lines[j];
    const double steepness = deviation(1.0 / line.spread);
    level.coef.insert(level.coef.end(), {deviation(1.0 / line.weight), 0.0});
    tilt.coef.insert(tilt.coef.end(), {steepness * (units.to_table(knots[j]) - line.x), steepness});
    result.standard_errors.push_back(error(1.0 / line.spread, units.x_scale));
  }
  Pieces excess = excess_deviation(lines, knots, profile, units);
  for (double& value : excess.coef) value = std::ldexp(value, exponent);
  for (const Pieces* pieces : {&level, &tilt, &excess}) {
    if (pieces->coef.empty()) continue;
    result.components.push_back(
        std::make_shared<PiecewisePolynomial>(*pieces, Interval{knots.front(), knots.back()}));
  }

  // A breakpoint moves by the error of the step between its lines, over the change in slope.
  const auto slope = [&](std::size_t j) {
    return (Wide(values[j + 1]) - values[j]) / (Wide(knots[j + 1]) - knots[j]);
  };
  for (std::size_t j = 1; j < count; ++j) {
    const double x = units.to_table(knots[j]);
    const Wide turn = abs(slope(j) - slope(j - 1));
    const double variance = lines[j - 1].variance(x) + lines[j].variance(x);
    result.standard_errors.push_back(!searched    ? 0.0
                                     : turn > 0.0 ? error(variance, 1.0 / turn)
                                                  : error(HUGE_VAL, 1.0));
  }
  return result;
}

}  // namespace fastcurve::core::segments
