#include "models/spline/problem.hpp"

#include <cfloat>
#include <cmath>
#include <utility>

#include "inference/criterion.hpp"
#include "linalg/rotate.hpp"
#include "linalg/scaling.hpp"
#include "models/spline/penalty.hpp"

namespace fastcurve::core {

CellData::CellData(Cells all_cells, CellFactors cell_factors, const Survey& survey)
    : cells(std::move(all_cells)),
      factors(std::move(cell_factors.band)),
      leftovers(std::move(cell_factors.leftovers)),
      counts(std::move(cell_factors.counts)),
      squared_weights(std::move(cell_factors.squared_weights)),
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
  data_.leftover = data.factors.leftover;
  with_width(data_.width(), [&](auto width) {
    constexpr int kWidth = decltype(width)::value;
    data.for_each_cell(basis_, [&](std::size_t c, std::size_t piece) {
      const double* row = data.factors.row(c * kWidth);
      std::array<double, kWidth + 1> a;
      if (data.is_point(c)) {
        const auto values = basis_.taylor_of<kWidth, 1>(piece, data.place(c), 0.0);
        for (int j = 0; j < kWidth; ++j) a[j] = values[j][0];
        a[kWidth] = row[kWidth];
        data_.leftover += rotate_into<kWidth>(data_.row(piece), row[0], a);
        return;
      }
      const auto taylor =
          basis_.taylor_of<kWidth>(piece, data.cells.edges()[c], 1.0 / data.cells.scale(c));
      for (int k = 0; k < kWidth; ++k, row += kWidth + 1) {
        if (row[0] == 0.0) continue;
        for (int j = 0; j < kWidth; ++j) {
          a[j] = taylor[j][k];
          for (int l = k + 1; l < kWidth; ++l) a[j] += row[l - k] * taylor[j][l];
        }
        a[kWidth] = row[kWidth];
        data_.leftover += rotate_into<kWidth>(data_.row(piece), row[0], a);
      }
    });
  });
  if (penalised) penalty_ = plain_penalty(basis_);
}

Band SplineProblem::combined(double lambda) const {
  poll_for(data_);
  return data_.plus(penalty_, lambda);
}

SplineSolution SplineProblem::solve(double lambda) const {
  SplineSolution result{lambda, lambda > 0.0 ? combined(lambda) : data_, {}};
  if (lambda == 0.0) result.combined.leftover = 0.0;
  result.coef = result.combined.solve();
  result.rss = data_.sum_at(result.coef);
  result.edf = lambda == 0.0 ? static_cast<double>(basis_.size()) : edf(result.combined);
  return result;
}

double SplineProblem::edf(const Band& combined) const {
  double sum = 0.0;
  // Where the penalty hardly acts, the terms cancel, and their rounding only adds to the sum.
  for (const double leverage : combined.leverages(data_)) sum += std::min(leverage, 1.0);
  return sum;
}

}  // namespace fastcurve::core
