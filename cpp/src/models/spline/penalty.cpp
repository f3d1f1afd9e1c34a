#include "models/spline/penalty.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/rotate.hpp"
#include "linalg/scaling.hpp"
#include "models/spline/knots.hpp"

namespace fastcurve::core {
namespace {

// With this share of lambda, 95% bands hold the slopes and corners of known curves in over 90%.
constexpr double kTrustInLambda = 0.125;
// In powers of two, the range of a term of the normal equations that leaves room for their sums.
constexpr double kWidestTerm = 830.0;

/// The integral of a polynomial's square over [0, 1], as one equation for each Legendre polynomial.
/// Equation k starts at the power k.
std::vector<Equation> unit_integral(int degree) {
  std::vector<Equation> rows;
  double norm = 1.0;
  for (int k = 0; k <= degree; ++k) {
    Equation row{norm, {1.0}, 0.0};
    for (int l = k + 1; l <= degree; ++l) {
      row.a[l - k] = row.a[l - k - 1] * l * l / ((l - k) * (l + k + 1));
    }
    rows.push_back(row);
    norm *= (k + 1.0) * (k + 1) / (4 * (2 * k + 1) * (2 * k + 3));
  }
  return rows;
}

/// Rewrites equations in the coefficients of a derivative, which are divided differences, as ones
/// in those of the spline. They reach over `reach` coefficients at first.
void undo_derivative(const SplineBasis& basis, PenaltyForm form, int reach,
                     std::vector<Equation>& rows) {
  const double scale = basis.scale();
  std::vector<double> divisors(basis.size() + basis.degree, 1.0);
  for (int p = basis.degree + 1 - form.order; p <= basis.degree; ++p, ++reach) {
    const std::size_t shift = basis.degree + 1 - p;
    for (std::size_t j = 0; j + shift < basis.size() && !form.by_rank; ++j) {
      divisors[j] = p / ((basis.padded(j + shift + p) - basis.padded(j + shift)) * scale);
    }
    for (std::size_t j = 0; j < rows.size(); ++j) {
      BandRow& a = rows[j].a;
      for (int k = reach - 1; k >= 0; --k) {
        const double term = a[k] * divisors[j + k];
        a[k + 1] += term;
        a[k] = -term;
      }
    }
  }
}

/// Of B-spline j of a derivative.
double area_of(const SplineBasis& basis, int order, std::size_t j) {
  return (basis.padded(j + basis.degree + 1) - basis.padded(j + order)) * basis.scale() /
         (basis.degree + 1 - order);
}

}  // namespace

// Factoring the derivative's square first leaves exactly as many equations as the penalty has rank.
std::vector<Equation> plain_penalty(const SplineBasis& basis) {
  const int order = penalty_order(basis.degree);
  const SplineBasis lower{basis.knots, basis.degree - order};
  const double scale = basis.scale();
  const std::vector<Equation> unit = unit_integral(lower.degree);
  Band square(lower.size(), lower.degree + 1);
  with_width(square.width(), [&](auto width) {
    constexpr int kWidth = decltype(width)::value;
    for (std::size_t cell = 0; cell < lower.cells(); ++cell) {
      const double length = lower.knots[cell + 1] - lower.knots[cell];
      const auto taylor = lower.taylor_of<kWidth>(cell, lower.knots[cell], length);
      for (int k = 0; k < kWidth; ++k) {
        std::array<double, kWidth + 1> a{};
        for (int j = 0; j < kWidth; ++j) {
          for (int l = k; l < kWidth; ++l) a[j] += unit[k].a[l - k] * taylor[j][l];
        }
        rotate_into<kWidth>(square.row(cell), unit[k].weight * (length * scale), a);
      }
    }
  });
  std::vector<Equation> rows;
  rows.reserve(lower.size());
  for (std::size_t j = 0; j < lower.size(); ++j) rows.push_back(square.equation(j));
  undo_derivative(basis, {order}, square.width(), rows);
  return rows;
}

int PenaltyForm::exponent(const SplineBasis& basis, const CellUnits& units) const {
  return units.weight_exponent - (by_rank ? 0 : (2 * order - 1) * exponent_of(basis.scale()));
}

std::vector<Equation> separate_penalty(const SplineBasis& basis, const CellData& data,
                                       PenaltyForm form) {
  std::vector<Equation> rows(basis.size() - form.order, {1.0, {1.0}, 0.0});
  undo_derivative(basis, form, 1, rows);
  for (std::size_t j = 0; j < rows.size(); ++j) {
    if (!form.by_rank) rows[j].weight = area_of(basis, form.order, j);
    // These do not ignore the line that was taken off the data.
    for (int k = 0; k <= form.order && (form.by_rank || form.order == 1); ++k) {
      rows[j].target -= rows[j].a[k] * data.slope * basis.abscissa(j + k);
    }
  }
  return rows;
}

std::vector<double> penalty_places(const SplineBasis& basis, int order) {
  std::vector<double> places(basis.size() - order);
  for (std::size_t j = 0; j < places.size(); ++j) {
    places[j] = basis.padded(j + order) / 2 + basis.padded(j + basis.degree + 1) / 2;
  }
  return places;
}

LocalPenalty to_local_penalty(const SplineBasis& basis, const CellUnits& units, PenaltyForm form,
                              const std::vector<double>& lambda) {
  LocalPenalty local{form.order, form.by_rank, penalty_places(basis, form.order), lambda};
  const int exponent = form.exponent(basis, units);
  for (double& value : local.log2_lambda) value = std::log2(value) + exponent;
  return local;
}

std::vector<Equation> from_local_penalty(const SplineBasis& basis, const CellData& data,
                                         const CellUnits& units, const LocalPenalty& local) {
  const PenaltyForm form{local.order, local.by_rank};
  std::vector<Equation> rows = separate_penalty(basis, data, form);
  const std::vector<double> places = penalty_places(basis, form.order);
  const std::vector<double>& x = local.x;
  const bool same = places == x;
  const int exponent = form.exponent(basis, units);
  for (std::size_t j = 0, next = 0; j < rows.size(); ++j) {
    while (next < x.size() && x[next] <= places[j]) ++next;
    double level = local.log2_lambda[same ? j : std::max<std::size_t>(next, 1) - 1];
    if (!same && next > 0 && next < x.size()) {
      const double share = (places[j] - x[next - 1]) / (x[next] - x[next - 1]);
      level = (1.0 - share) * level + share * local.log2_lambda[next];
    }
    const double term = exponent_of(rows[j].weight) + 2.0 * exponent_of(rows[j].a[1]);
    rows[j].weight *= std::exp2(std::clamp(level - exponent, -kWidestTerm - std::min(term, 0.0),
                                           kWidestTerm - std::max(term, 0.0)));
  }
  return rows;
}

std::vector<Equation> doubted_penalty(const SplineBasis& basis, PenaltyForm form,
                                      std::vector<Equation> rows) {
  for (Equation& row : rows) row.weight *= kTrustInLambda;
  const std::vector<double>& knots = basis.knots;
  for (std::size_t c = 1; c + 1 < basis.cells() && form.by_rank; ++c) {
    const double beside = std::max(knots[c] - knots[c - 1], knots[c + 2] - knots[c + 1]);
    const double trust = std::sqrt(kSpacingsToAGap * beside / (knots[c + 1] - knots[c]));
    for (std::size_t j = c; j + form.order <= c + basis.degree; ++j) {
      rows[j].weight *= std::min(1.0, trust);
    }
  }
  return rows;
}

}  // namespace fastcurve::core
