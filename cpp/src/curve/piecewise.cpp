#include "fastcurve/core/piecewise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "linalg/finite.hpp"
#include "linalg/wide.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Short enough that a run of sorted x usually lies in one piece.
constexpr std::size_t kRun = 256;
// A fit leaves the values uncertain by about this share of the largest.
constexpr double kValueError = 0x1p-45;

Pieces checked(Pieces pieces) {
  const std::size_t count = pieces.origins.size();
  if (pieces.degree < 0 || pieces.degree > PiecewisePolynomial::kMostDegree ||
      pieces.breaks.size() + 1 != count || pieces.coef.size() != count * (pieces.degree + 1)) {
    refuse(count, " pieces of degree ", pieces.degree, " do not match ", pieces.breaks.size(),
           " breaks and ", pieces.coef.size(), " coefficients");
  }
  if (!all_finite(pieces.origins.data(), count) ||
      pieces.scale != power_of_two(exponent_of(pieces.scale))) {
    refuse("pieces need finite origins and a scale that is a power of two");
  }
  if (!all_finite(pieces.coef.data(), pieces.coef.size())) {
    refuse("the curve is too steep for double precision; rescale x or y");
  }
  double previous = -HUGE_VAL;
  for (const double value : pieces.breaks) {
    if (!(value > previous && value < HUGE_VAL)) refuse("breaks must be finite and ascending");
    previous = value;
  }
  return pieces;
}

/// Horner's rule, in the piece that piece_of(i) names. Degree is that of the pieces, or 0 to read
/// it at run time.
template <int Degree, class PieceOf>
void horner(const Pieces& pieces, const double* x, std::size_t n, const PieceOf& piece_of,
            double* __restrict out) {
  const int degree = Degree > 0 ? Degree : pieces.degree;
  const double* origins = pieces.origins.data();
  const double* all_coef = pieces.coef.data();
  const double scale = pieces.scale;
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t piece = piece_of(i);
    const double* coef = all_coef + piece * (degree + 1);
    const double u = (x[i] - origins[piece]) * scale;
    double value = degree > 0 ? coef[degree] : coef[0] + u * 0.0;  // NaN for NaN
    for (int k = degree - 1; k >= 0; --k) value = value * u + coef[k];
    out[i] = value;
  }
}

template <int Degree>
void evaluate_pieces(const Pieces& pieces, const CellIndex& index, const double* x, std::size_t n,
                     double* out) {
  for (std::size_t at = 0; at < n; at += kRun) {
    const std::size_t count = std::min(kRun, n - at);
    const std::ptrdiff_t common = index.common_cell(x + at, count);
    if (common >= 0) {
      horner<Degree>(pieces, x + at, count, [common](std::size_t) { return common; }, out + at);
    } else {
      std::array<std::uint32_t, kRun> cells;
      index.locate(x + at, count, cells.data());
      horner<Degree>(pieces, x + at, count, [&](std::size_t i) { return cells[i]; }, out + at);
    }
  }
}

}  // namespace

Pieces join_vertices(const std::vector<double>& knots, const std::vector<double>& values) {
  if (knots.size() < 2 || values.size() != knots.size()) {
    refuse("lines need at least 2 knots and a value for each, got ", knots.size(), " and ",
           values.size());
  }
  Pieces pieces{1,
                {knots.begin() + 1, knots.end() - 1},
                {knots.begin(), knots.end() - 1},
                {},
                unit_scale(knots.back() - knots.front())};
  for (std::size_t p = 0; p + 1 < knots.size(); ++p) {
    const double width = knots[p + 1] * pieces.scale - knots[p] * pieces.scale;
    pieces.coef.insert(pieces.coef.end(), {values[p], (values[p + 1] - values[p]) / width});
  }
  return pieces;
}

PiecewisePolynomial::PiecewisePolynomial(Pieces pieces, Interval domain)
    : Curve(domain), pieces_(checked(std::move(pieces))), index_(pieces_.breaks) {
  size_ = std::max(std::abs((*this)(domain.lower)), std::abs((*this)(domain.upper)));
  for (std::size_t at = 0; at < pieces_.coef.size(); at += pieces_.degree + 1) {
    size_ = std::max(size_, std::abs(pieces_.coef[at]));
  }
}

bool PiecewisePolynomial::evaluate_quickly(const double* x, std::size_t n, double* out) const {
  const auto evaluate = pieces_.degree == 1   ? evaluate_pieces<1>
                        : pieces_.degree == 3 ? evaluate_pieces<3>
                                              : evaluate_pieces<0>;
  evaluate(pieces_, index_, x, n, out);
  return all_finite(out, n);
}

double PiecewisePolynomial::evaluate_without_overflow(double x) const {
  return piece(index_.locate(x))(x);
}

Polynomial PiecewisePolynomial::piece(std::size_t index) const {
  const double origin = pieces_.origins[index];
  const std::size_t degree = pieces_.degree;
  const double* coef = pieces_.coef.data() + index * (degree + 1);
  return {{std::vector(degree, origin), std::vector(degree, pieces_.scale)},
          {coef, coef + degree + 1},
          {origin, origin}};
}

Interval PiecewisePolynomial::overlap(std::size_t index, Interval range) const {
  const Interval own = index_.bounds(index);
  return {std::max(own.lower, range.lower), std::min(own.upper, range.upper)};
}

std::shared_ptr<const Curve> PiecewisePolynomial::differentiate(int order) const {
  const int degree = pieces_.degree;
  Pieces result{std::max(0, degree - order), pieces_.breaks, pieces_.origins, {}, pieces_.scale};
  result.coef.resize(result.origins.size() * (result.degree + 1));
  for (std::size_t p = 0; p < result.origins.size(); ++p) {
    for (int k = order; k <= degree; ++k) {
      double value = pieces_.coef[p * (degree + 1) + k];
      for (int j = 0; j < order; ++j) value = value * (k - j) * pieces_.scale;
      result.coef[p * (result.degree + 1) + k - order] = value;
    }
  }
  return std::make_shared<PiecewisePolynomial>(std::move(result), domain());
}

double PiecewisePolynomial::integrate(double a, double b) const {
  const int degree = pieces_.degree;
  Wide sum;
  for (std::size_t p = index_.locate(a), last = index_.locate(b); p <= last; ++p) {
    const auto antiderivative = [&](double x) {
      const Wide u = (Wide(x) - pieces_.origins[p]) * pieces_.scale;
      Wide value;
      for (int k = degree; k >= 0; --k)
        value = (value + pieces_.coef[p * (degree + 1) + k] / (k + 1)) * u;
      return value;
    };
    const Interval part = overlap(p, {a, b});
    sum += antiderivative(part.upper) - antiderivative(part.lower);
  }
  return static_cast<double>(sum / pieces_.scale);
}

/// Whether the linear term's slope outweighs all the others on this range.
bool PiecewisePolynomial::is_plainly_monotone(std::size_t index, Interval range) const {
  if (pieces_.degree < 2) return true;
  const double origin = pieces_.origins[index];
  const double reach = std::max(range.upper - origin, origin - range.lower) * pieces_.scale;
  const double* coef = pieces_.coef.data() + index * (pieces_.degree + 1);
  double others = 0.0;
  for (int k = pieces_.degree; k >= 2; --k) others = (others + k * std::abs(coef[k])) * reach;
  return others <= std::abs(coef[1]);
}

std::vector<double> PiecewisePolynomial::turning_points(Interval within) const {
  std::vector<double> points;
  for (std::size_t p = index_.locate(within.lower), last = index_.locate(within.upper); p <= last;
       ++p) {
    Interval part = overlap(p, within);
    if (p < last) part.upper = std::nextafter(part.upper, -HUGE_VAL);
    points.push_back(part.lower);
    if (!is_plainly_monotone(p, part)) {
      const std::vector<double> turns = piece(p).turning_points(part);
      points.insert(points.end(), turns.begin(), turns.end());
    }
    points.push_back(part.upper);
  }
  return points;
}

double PiecewisePolynomial::rounding_error(double) const {
  return std::isfinite(size_) ? kValueError * size_ : 0.0;
}

}  // namespace fastcurve::core
