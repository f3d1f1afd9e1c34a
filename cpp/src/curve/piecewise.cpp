#include "fastcurve/core/piecewise.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/finite.hpp"
#include "linalg/wide.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// An area below this may have lost digits to underflow.
constexpr double kLeastPlainArea = 1e-290;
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

/// Horner's rule. Degree is that of the pieces, or 0 to read it at run time.
template <int Degree>
void evaluate_pieces(const Pieces& pieces, const CellIndex& index, const double* x, std::size_t n,
                     double* out) {
  const int degree = Degree > 0 ? Degree : pieces.degree;
  const double* origins = pieces.origins.data();
  const double* all_coef = pieces.coef.data();
  index.map(x, n, out, [=, scale = pieces.scale](double at, std::size_t piece) {
    const double* coef = all_coef + piece * (degree + 1);
    const double u = (at - origins[piece]) * scale;
    double value = degree > 0 ? coef[degree] : coef[0] + u * 0.0;  // NaN for NaN
    for (int k = degree - 1; k >= 0; --k) value = value * u + coef[k];
    return value;
  });
}

/// The integral of a piece over its own variable, for x in `part`.
template <class Number>
Number area(const Pieces& pieces, std::size_t piece, Interval part) {
  const double* coef = pieces.coef.data() + piece * (pieces.degree + 1);
  const Number from = (Number(part.lower) - pieces.origins[piece]) * pieces.scale;
  const Number to = (Number(part.upper) - pieces.origins[piece]) * pieces.scale;
  Number below = 0.0;
  Number above = 0.0;
  for (int k = pieces.degree; k >= 0; --k) {
    const double term = coef[k] / (k + 1);
    below = (below + term) * from;
    above = (above + term) * to;
  }
  return above - below;
}

}  // namespace

PiecewisePolynomial::PiecewisePolynomial(Pieces pieces, Interval domain)
    : Curve(domain), pieces_(checked(std::move(pieces))), index_(pieces_.breaks) {
  size_ = std::max(std::abs((*this)(domain.lower)), std::abs((*this)(domain.upper)));
  for (std::size_t at = 0; at < pieces_.coef.size(); at += pieces_.degree + 1) {
    size_ = std::max(size_, std::abs(pieces_.coef[at]));
  }
}

bool PiecewisePolynomial::evaluate_quickly(const double* x, std::size_t n, double* out) const {
  const simd::Kernels& kernels = simd::kernels();
  if (pieces_.degree == 1 && pieces_.origins.size() <= kernels.most_lines) {
    return kernels.evaluate_lines({pieces_.origins.size(), pieces_.breaks.data(),
                                   pieces_.origins.data(), pieces_.coef.data(), pieces_.scale},
                                  x, n, out);
  }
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
  Wide sum;
  for (std::size_t p = index_.locate(a), last = index_.locate(b); p <= last; ++p) {
    const Interval part = overlap(p, {a, b});
    // Around the origin the two ends' terms do not cancel, so doubles do if their range does.
    const bool holds_origin = part.lower <= pieces_.origins[p] &&
                              pieces_.origins[p] <= part.upper &&
                              (part.upper - part.lower) * pieces_.scale > kLeastPlainArea;
    const double plain = holds_origin ? area<double>(pieces_, p, part) : 0.0;
    const bool is_sound = std::abs(plain) > kLeastPlainArea && std::isfinite(plain);
    sum += is_sound ? Wide(plain) : area<Wide>(pieces_, p, part);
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
