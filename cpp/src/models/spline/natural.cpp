// All that lies to one side of a knot costs a quadratic in the value and the slope there. That
// passes from knot to knot as in an information filter, and the two sides' sum is least at the fit.
#include "models/spline/natural.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "inference/statistics.hpp"
#include "linalg/scaling.hpp"
#include "models/spline/knots.hpp"
#include "models/spline/penalty.hpp"
#include "models/spline/result.hpp"
#include "ranks/sort_rows.hpp"

namespace fastcurve::core {
namespace {

// Spacings, weights and the two pivots at a knot may each differ by this factor.
constexpr double kTame = 1e7;
// Within this factor of 1, no product of lambda overflows.
constexpr double kTameLambda = 1e60;

/// s^T [a b; b c] s - 2 (p, q) s, for s = (value, slope in the direction of travel). The
/// determinant and its product with the minimiser are carried along, so that nothing cancels.
struct Cost {
  double a = 0.0, b = 0.0, c = 0.0, p = 0.0, q = 0.0;
  double determinant = 0.0, value = 0.0, slope = 0.0;

  void observe(double y, double w) {
    determinant += w * c;
    value += w * c * y;
    slope += w * (q - b * y);
    a += w;
    p += w * y;
  }

  /// Moves on by h, over which the curve may bend at the price 1 / ease.
  void advance(double h, double ease) {
    const double q1 = ease * h;
    const double q2 = q1 * h * 0.5;
    const double q3 = q1 * h * h * (1.0 / 3.0);
    const double share =
        1.0 / (1.0 + a * q3 - 2.0 * b * q2 + c * q1 + determinant * (0.25 * q1 * q3));
    value += h * slope;
    c = (c + h * (h * a - 2.0 * b) + determinant * q3) * share;
    b = (b - h * a - determinant * q2) * share;
    a = (a + determinant * q1) * share;
    q = (q - h * p + q3 * slope - q2 * value) * share;
    p = (p + q1 * value - q2 * slope) * share;
    determinant *= share;
    value *= share;
    slope *= share;
  }
};

/// Sorts the rows, joins those of one x, and brings y and w to these units. Returns the sum of
/// squares that the joining loses.
double pool(Points& rows, const CellUnits& units, double w_scale) {
  if (!std::is_sorted(rows.x.begin(), rows.x.end())) {
    sort_rows({rows.x.data(), rows.y.data(), rows.w.data(), rows.size()});
  }
  double lost = 0.0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double y = (rows.y[i] - units.level) * units.y_scale;
    const double w = rows.w[i] * w_scale;
    if (count == 0 || rows.x[i] != rows.x[count - 1]) {
      rows.x[count] = rows.x[i];
      rows.y[count] = y;
      rows.w[count++] = w;
      continue;
    }
    const double gap = y - rows.y[count - 1];
    const double share = w / (rows.w[count - 1] + w);
    lost += gap * gap * share * rows.w[count - 1];
    rows.y[count - 1] += share * gap;
    rows.w[count - 1] += w;
  }
  for (auto* column : {&rows.x, &rows.y, &rows.w}) column->resize(count);
  return lost;
}

bool is_tame(const Points& rows) {
  Interval spacing{HUGE_VAL, 0.0};
  for (std::size_t i = 1; i < rows.size(); ++i) {
    spacing = hull(spacing, {rows.x[i] - rows.x[i - 1], rows.x[i] - rows.x[i - 1]});
  }
  const Interval weights = extent_of(rows.w.data(), rows.size());
  return spacing.upper / kTame < spacing.lower && weights.upper < kTame * weights.lower;
}

/// That of the general fit, which needs no y.
Uncertainty uncertainty_by_bands(const Pieces& pieces, std::vector<double> w, int weight_exponent,
                                 const Smoothing& smoothing) {
  SplineOptions options;
  options.knots.emplace(pieces.origins.begin() + 1, pieces.origins.end());
  options.smoothing = smoothing;
  for (double& value : w)
    value = static_cast<double>(sqrt(ldexp(Wide(1.0 / value), -weight_exponent)));
  const double zero = 0.0;
  Data data({options.knots->data(), w.size()}, {&zero, w.size(), 0, Element::f64});
  data.weighting = Weighting::sigma;
  data.w = {w.data(), w.size()};
  const Rows rows(data);
  const SplineSource source = source_of(rows, options.degree);
  return make_fit(source, choose(source, options), options).uncertainty();
}

}  // namespace

std::optional<SplineFit> fit_natural(const Rows& all, const SplineSource& source,
                                     const SplineOptions& options) {
  const Survey& survey = source.survey;
  // With many rows to a knot, cell sums are quicker.
  if (options.has_shape() || options.has_bounds() || options.degree != 3 || !options.smoothing ||
      options.smoothing->local || !options.knots ||
      2 * options.knots->size() < static_cast<std::size_t>(survey.n)) {
    return std::nullopt;
  }
  const CellUnits units = survey.units();
  const double scale = unit_scale(survey.x.upper - survey.x.lower);
  const Smoothing& smoothing = *options.smoothing;
  const double lambda = std::ldexp(
      smoothing.value, smoothing.exponent - units.weight_exponent + 3 * exponent_of(scale));
  if (!(lambda > 1.0 / kTameLambda && lambda < kTameLambda)) return std::nullopt;
  Points rows = all.all();
  const double lost =
      pool(rows, units, power_of_two(all.weight_exponent() - units.weight_exponent));
  const std::size_t n = rows.size();
  if (n < 3 || rows.x.front() != survey.x.lower || rows.x.back() != survey.x.upper ||
      !is_tame(rows) || (rows.x != *options.knots && rows.x != given_knots(options, survey.x))) {
    return std::nullopt;
  }

  // The sweep from the right leaves its costs where the results will go.
  Pieces pieces{3, rows.x, std::vector<double>(n + 1), std::vector<double>(4 * (n + 1)), scale};
  std::vector<double> coef(n + 2);
  const double ease = 1.0 / lambda;
  const auto step = [&](std::size_t i) { return (rows.x[i + 1] - rows.x[i]) * scale; };
  Cost right;
  double weight = 0.0;
  double mean = 0.0;
  for (std::size_t i = n; i-- > 0;) {
    double* piece = &pieces.coef[4 * (i + 1)];
    piece[0] = right.a, piece[1] = -right.b, piece[2] = right.c, piece[3] = right.p;
    coef[i + 1] = -right.q;
    weight += rows.w[i];
    mean += rows.w[i] * rows.y[i];
    right.observe(rows.y[i], rows.w[i]);
    if (i > 0) right.advance(step(i - 1), ease);
  }
  mean /= weight;

  Cost left;
  double rss = lost;
  double total = lost;
  double edf = 0.0;
  const double unit = 1.0 / units.y_scale;
  double before = 0.0;
  for (std::size_t i = 0; i < n; ++i) {
    double* piece = &pieces.coef[4 * (i + 1)];
    left.observe(rows.y[i], rows.w[i]);
    const double a = left.a + piece[0], b = left.b + piece[1], c = left.c + piece[2];
    const double p = left.p + piece[3], q = left.q + coef[i + 1];
    if (!(kTame * (a * c - b * b) > a * c)) return std::nullopt;
    const double inverse = 1.0 / (a * c - b * b);
    const double value = (c * p - b * q) * inverse;
    const double slope = (a * q - b * p) * inverse;
    // The gradient of the cost on the right is 2 lambda (f''', -f'').
    const double second = (coef[i + 1] - piece[1] * value - piece[2] * slope) * ease;
    const double third = (piece[0] * value + piece[1] * slope - piece[3]) * ease;
    const double after = i + 1 < n ? step(i) : 0.0;
    piece[0] = value * unit + units.level;
    piece[1] = slope * unit;
    piece[2] = second * 0.5 * unit;
    piece[3] = third * (1.0 / 6.0) * unit;
    coef[i + 1] =
        piece[0] + (piece[1] * (after - before) - piece[2] * after * before) * (1.0 / 3.0);
    edf += rows.w[i] * c * inverse;
    rss += rows.w[i] * (rows.y[i] - value) * (rows.y[i] - value);
    total += rows.w[i] * (rows.y[i] - mean) * (rows.y[i] - mean);
    left.advance(after, ease);
    before = after;
  }
  coef.front() = pieces.coef[0] = pieces.coef[4];
  pieces.coef[1] = pieces.coef[5];
  coef.back() = pieces.coef[4 * n];
  pieces.origins.front() = rows.x.front();
  std::copy(rows.x.begin(), rows.x.end(), pieces.origins.begin() + 1);
  pieces.breaks.back() = std::nextafter(rows.x.back(), HUGE_VAL);

  const auto curve = std::make_shared<PiecewisePolynomial>(std::move(pieces), survey.x);
  const int exponent = units.weight_exponent - 2 * exponent_of(units.y_scale);
  const Statistics statistics =
      make_statistics(survey.n, ldexp(Wide(rss), exponent), ldexp(Wide(total), exponent),
                      std::min(edf, static_cast<double>(n)), source.weighting);
  Fit fit(curve, statistics, [curve, w = std::move(rows.w), units, smoothing] {
    return uncertainty_by_bands(curve->pieces(), w, units.weight_exponent, smoothing);
  });
  return SplineFit(std::move(fit), std::move(rows.x), std::move(coef), smoothing);
}

}  // namespace fastcurve::core
