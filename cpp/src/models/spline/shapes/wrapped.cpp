#include "models/spline/shapes/wrapped.hpp"

#include <algorithm>

#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// A smaller share of a column's sum of squares is what rounding leaves of a dependent one.
constexpr double kLeastWrappedPivot = 1e-22;

/// Sets the last `degree` coefficients from the first. At an end, derivative k involves only the
/// k + 1 nearest.
void join_ends(const SplineBasis& basis, std::vector<double>& c) {
  const int degree = basis.degree;
  const std::size_t last = basis.cells() - 1;
  const double step = 1.0 / basis.scale();
  const BandBlock left = basis.taylor(0, basis.knots.front(), step);
  const BandBlock right = basis.taylor(last, basis.knots.back(), step);
  for (int k = 0; k < degree; ++k) {
    double rest = 0.0;
    for (int j = 0; j <= k; ++j) rest += left[j][k] * c[j];
    for (int j = degree - k + 1; j <= degree; ++j) rest -= right[j][k] * c[last + j];
    c[last + degree - k] = rest / right[degree - k][k];
  }
}

}  // namespace

double energy(const Band& band, const double* c) {
  double sum = 0.0;
  for (std::size_t j = 0; j < band.size(); ++j) {
    const double value = left_side(band.equation(j), band.width(), c + j);
    sum += band.weight(j) * value * value;
  }
  return sum;
}

Wrapped::Wrapped(const SplineBasis& basis, const Band& system)
    : degree_(basis.degree), size_(basis.size()), outer_(degree_, degree_) {
  const std::size_t border = degree_;
  const std::size_t end = basis.cells();
  if (end < border) {
    refuse<Undetermined>("a periodic spline of degree ", degree_, " needs at least ", degree_,
                         " knots in a period, got ", end);
  }
  const int width = system.width();
  // The best inner coefficients for the outer ones in c, with or without the system's targets.
  const auto fill_in = [&](std::vector<double>& c, bool targets) {
    inner_ = Band(end - border, width);
    for (std::size_t j = 0; j < end && end > border; ++j) {
      const Equation row = system.equation(j);
      const std::size_t first = std::max(j, border);
      Equation within{row.weight, {}, (targets ? row.target : 0.0) - left_side(row, width, &c[j])};
      for (std::size_t i = first; i < std::min(j + width, end); ++i)
        within.a[i - first] = row.a[i - j];
      inner_.add(first - border, within);
    }
    std::copy_n(inner_.solve().begin(), inner_.size(), c.begin() + degree_);
  };
  coef_.resize(size_ + width - 1);
  for (int k = 0; k < degree_; ++k) {
    std::vector<double>& column = columns_.emplace_back(coef_);
    column[k] = 1.0;
    join_ends(basis, column);
    fill_in(column, false);
  }
  fill_in(coef_, true);

  for (std::size_t j = 0; j < size_; ++j) {
    const Equation row = system.equation(j);
    Equation left{row.weight, {}, row.target - left_side(row, width, &coef_[j])};
    for (int k = 0; k < degree_; ++k) left.a[k] = left_side(row, width, &columns_[k][j]);
    outer_.add(0, left);
  }
  const std::vector<double> first = outer_.solve();
  double largest = 0.0;
  for (std::size_t j = 0; j < size_; ++j) {
    for (int k = 0; k < degree_; ++k) coef_[j] += first[k] * columns_[k][j];
    largest = std::max(largest, system.weight(j));
  }
  for (std::size_t j = 0; j < end; ++j) {
    const bool sound = j < border
                           ? outer_.weight(j) > kLeastWrappedPivot * largest
                           : inner_.weight(j - border) > kLeastWrappedPivot * system.diagonal(j);
    is_determined_ = is_determined_ && sound;
  }
}

std::vector<std::vector<double>> Wrapped::border() const {
  BandBlock factor{};
  outer_.covariance_factors([&](std::size_t, const BandBlock& block) { factor = block; });
  std::vector<std::vector<double>> result(degree_, std::vector<double>(coef_.size()));
  for (int k = 0; k < degree_; ++k) {
    for (int i = 0; i <= k; ++i) {
      for (std::size_t j = 0; j < size_; ++j) result[k][j] += columns_[i][j] * factor[i][k];
    }
  }
  return result;
}

std::vector<BandBlock> Wrapped::inner_factors() const {
  std::vector<BandBlock> factors(size_);
  inner_.covariance_factors(
      [&](std::size_t j, const BandBlock& block) { factors[j + degree_] = block; });
  // The first cells reach only the leading inner coefficients.
  for (int cell = 0; cell < degree_; ++cell) {
    for (int j = degree_ - cell; j <= degree_; ++j)
      factors[cell][j] = factors[degree_][cell + j - degree_];
  }
  return factors;
}

double Wrapped::edf(const Band& data) const {
  double sum = 0.0;
  for (const std::vector<double>& column : border()) sum += energy(data, column.data());
  const std::vector<BandBlock> factors = inner_factors();
  for (std::size_t j = 0; j < size_; ++j) {
    const Equation row = data.equation(j);
    for (int k = 0; k <= degree_; ++k) {
      double term = 0.0;
      for (int i = 0; i <= degree_; ++i) term += row.a[i] * factors[j][i][k];
      sum += row.weight * term * term;
    }
  }
  return sum;
}

}  // namespace fastcurve::core
