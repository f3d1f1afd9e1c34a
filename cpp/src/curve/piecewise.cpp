#include "fastcurve/core/piecewise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "linalg/wide.hpp"
#include "runtime/errors.hpp"
#include "simd/kernels.hpp"

namespace fastcurve::core {
namespace {

// Short enough that a run of sorted x usually lies in one piece.
constexpr std::size_t kRun = 256;

Pieces checked(Pieces pieces) {
  const std::size_t count = pieces.origins.size();
  if (pieces.degree < 0 || pieces.degree > PiecewisePolynomial::kMostDegree ||
      pieces.breaks.size() + 1 != count || pieces.coef.size() != count * (pieces.degree + 1)) {
    refuse(count, " pieces of degree ", pieces.degree, " do not match ", pieces.breaks.size(),
           " breaks and ", pieces.coef.size(), " coefficients");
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
    : Curve(domain), pieces_(checked(std::move(pieces))), index_(pieces_.breaks) {}

bool PiecewisePolynomial::evaluate_quickly(const double* x, std::size_t n, double* out) const {
  const auto evaluate = pieces_.degree == 1   ? evaluate_pieces<1>
                        : pieces_.degree == 3 ? evaluate_pieces<3>
                                              : evaluate_pieces<0>;
  evaluate(pieces_, index_, x, n, out);
  return simd::kernels().all_within(out, n, std::numeric_limits<double>::lowest(), HUGE_VAL);
}

double PiecewisePolynomial::evaluate_without_overflow(double x) const {
  const std::size_t piece = index_.locate(x);
  const Wide u = (finite_stand_in(x) - pieces_.origins[piece]) * pieces_.scale;
  Wide value;
  for (int k = pieces_.degree; k >= 0; --k) {
    value = value * u + pieces_.coef[piece * (pieces_.degree + 1) + k];
  }
  return static_cast<double>(value);
}

}  // namespace fastcurve::core
