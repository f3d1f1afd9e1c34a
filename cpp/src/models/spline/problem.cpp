#include "models/spline/problem.hpp"

#include <cfloat>
#include <cmath>
#include <numeric>
#include <utility>

#include "inference/criterion.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::core {
namespace {

/// An equation in the powers from t^power on, written in the B-splines of a cell.
Equation in_splines(const Equation& row, int power, const BandBlock& taylor, int degree) {
  Equation result{row.weight, {}, row.target};
  for (int j = 0; j <= degree; ++j) {
    for (int k = power; k <= degree; ++k) result.a[j] += row.a[k - power] * taylor[j][k];
  }
  return result;
}

/// The integral of a polynomial's square over [0, 1], as one equation for each Legendre polynomial.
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

// The penalised derivative is a spline of lower degree, whose coefficients are divided differences.
// Factoring its square first leaves exactly as many equations as the penalty has rank.
std::vector<Equation> penalty_of(const SplineBasis& basis) {
  const SplineBasis lower{basis.knots, basis.degree - penalty_order(basis.degree)};
  const double scale = basis.scale();
  const std::vector<Equation> unit = unit_integral(lower.degree);
  Band square(lower.size(), lower.degree + 1);
  for (std::size_t cell = 0; cell < lower.cells(); ++cell) {
    const double width = lower.knots[cell + 1] - lower.knots[cell];
    const BandBlock taylor = lower.taylor(cell, lower.knots[cell], width);
    for (int k = 0; k <= lower.degree; ++k) {
      Equation row = in_splines(unit[k], k, taylor, lower.degree);
      row.weight *= width * scale;
      square.add(cell, row);
    }
  }
  std::vector<Equation> rows(lower.size());
  for (std::size_t j = 0; j < rows.size(); ++j) {
    Equation& row = rows[j] = square.equation(j);
    for (int p = lower.degree + 1; p <= basis.degree; ++p) {
      for (int k = p - 1; k >= 0; --k) {
        if (row.a[k] == 0.0) continue;
        const std::size_t first = j + k + 1 + basis.degree - p;
        const double term =
            row.a[k] * p / ((basis.padded(first + p) - basis.padded(first)) * scale);
        row.a[k + 1] += term;
        row.a[k] = -term;
      }
    }
  }
  return rows;
}

}  // namespace

CellData::CellData(Cells all_cells, CellFactors cell_factors, const Survey& survey)
    : cells(std::move(all_cells)),
      factors(std::move(cell_factors.band)),
      n(static_cast<double>(survey.n)) {
  const std::vector<double>& edges = cells.edges();
  const double scale = unit_scale(edges.back() - edges.front());
  const int width = factors.width();
  // What the first two equations of a cell make of the line (offset, slope).
  const auto on_line = [&](std::size_t c, int k) {
    Equation row = factors.equation(c * width + k);
    const double step = scale / cells.scale(c);
    row.a =
        k == 0 ? BandRow{1.0, (edges[c] - edges[0]) * scale + row.a[1] * step} : BandRow{0.0, step};
    return row;
  };
  Band line(2, 2);
  total = factors.leftover;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    if (const double sum = factors.weight(c * width); sum > 0.0) {
      const double count = cell_factors.counts[c];
      unevenness +=
          count / n * std::max(1.0, count * (cell_factors.squared_weights[c] / sum) / sum);
    }
    for (int k = 0; k < 2; ++k) line.add(0, on_line(c, k));
    for (std::size_t j = c * width + 2; j < (c + 1) * width; ++j) {
      total += factors.weight(j) * factors.target(j) * factors.target(j);
    }
  }
  weight = line.weight(0);
  mean = line.target(0);
  total += line.leftover + line.weight(1) * line.target(1) * line.target(1);
  const double uncentred = mean + survey.units().level * survey.units().y_scale;
  rounding =
      static_cast<double>(rss_floor(total + weight * uncentred * uncentred, total)) + DBL_MIN;
  if (penalty_order(width - 1) == 2) slope = line.target(1);
  offset = mean - line.equation(0).a[1] * slope;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    for (int k = 0; k < 2; ++k) {
      const Equation row = on_line(c, k);
      factors.target(c * width + k) -= row.a[0] * offset + row.a[1] * slope;
    }
  }
}

SplineProblem::SplineProblem(const CellData& data, std::vector<double> knots, bool penalised)
    : basis_{std::move(knots), data.factors.width() - 1}, data_(basis_.size(), basis_.degree + 1) {
  const int degree = basis_.degree;
  data_.leftover = data.factors.leftover;
  for (std::size_t c = 0, cell = 0; c < data.cells.size(); ++c) {
    const double edge = data.cells.edges()[c];
    if (edge == basis_.knots[cell + 1]) ++cell;
    if (data.is_empty(c)) continue;
    const BandBlock taylor = basis_.taylor(cell, edge, 1.0 / data.cells.scale(c));
    for (int k = 0; k <= degree; ++k) {
      data_.add(cell, in_splines(data.factors.equation(c * (degree + 1) + k), k, taylor, degree));
    }
  }
  if (penalised) penalty_ = penalty_of(basis_);
}

Band SplineProblem::combined(double lambda) const {
  poll_interrupt();
  Band band(data_.size(), data_.width());
  for (std::size_t j = 0; j < data_.size(); ++j) {
    if (j < penalty_.size()) {
      Equation row = penalty_[j];
      row.weight *= lambda;
      band.add(j, row);
    }
    band.add(j, data_.equation(j));
  }
  return band;
}

SplineSolution SplineProblem::solve(double lambda) const {
  SplineSolution result{lambda, lambda > 0.0 ? combined(lambda) : data_, {}, {}};
  if (lambda == 0.0) result.combined.leftover = 0.0;
  result.coef = result.combined.solve();
  result.rss = data_.sum_at(result.coef);
  result.edf = static_cast<double>(basis_.size());
  if (lambda == 0.0) return result;
  std::vector<double>& leverages = result.leverages;
  leverages.resize(basis_.cells());
  result.combined.covariance_factors([&](std::size_t j, const BandBlock& factor) {
    const Equation row = data_.equation(j);
    double leverage = 0.0;
    for (int k = 0; k <= basis_.degree; ++k) {
      double term = 0.0;
      for (int i = 0; i <= k; ++i) term += row.a[i] * factor[i][k];
      leverage += row.weight * term * term;
    }
    // Where the penalty hardly acts, the terms cancel, and their rounding only adds to the sum.
    leverages[std::min(j, leverages.size() - 1)] += std::min(leverage, 1.0);
  });
  result.edf = std::accumulate(leverages.begin(), leverages.end(), 0.0);
  return result;
}

}  // namespace fastcurve::core
