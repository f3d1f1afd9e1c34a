#include "models/spline/shapes/wrapped.hpp"

#include <algorithm>
#include <cfloat>

#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// A smaller share of a column's sum of squares is what rounding leaves of a dependent one.
constexpr double kLeastWrappedPivot = 1e-22;

/// (degree, padded size): the coefficients of a spline whose value and derivatives at both ends are
/// all zero but one. At an end, derivative k involves only the k + 1 nearest.
std::vector<std::vector<double>> end_columns(const SplineBasis& basis, std::size_t size) {
  const int degree = basis.degree;
  const std::size_t last = basis.cells() - 1;
  const double step = 1.0 / basis.scale();
  const BandBlock left = basis.taylor(0, basis.knots.front(), step);
  const BandBlock right = basis.taylor(last, basis.knots.back(), step);
  std::vector<std::vector<double>> columns(degree, std::vector<double>(size));
  for (int j = 0; j < degree; ++j) columns[0][j] = columns[0][last + 1 + j] = 1.0;
  for (int order = 1; order < degree; ++order) {
    std::vector<double>& c = columns[order];
    for (int k = order; k < degree; ++k) {
      double at_left = k == order ? 1.0 : 0.0;
      double at_right = at_left;
      for (int j = order; j < k; ++j) {
        at_left -= left[j][k] * c[j];
        at_right -= right[degree - j][k] * c[last + degree - j];
      }
      c[k] = at_left / left[k][k];
      c[last + degree - k] = at_right / right[degree - k][k];
    }
  }
  return columns;
}

/// Band::add for an equation that also has terms in the border, `tail`, as each row of the band has
/// in `tails`. What is left of the equation stays in `tail`, with its weight and target.
void rotate_in(Band& band, std::vector<BandRow>& tails, std::size_t first, BandRow a,
               Equation& tail) {
  for (int i = 0; i < band.width() && first + i < band.size() && tail.weight > 0.0; ++i) {
    Equation row = band.equation(first + i);
    const double x = a[i];
    const double total = row.weight + tail.weight * x * x;
    if (x == 0.0 || total < DBL_MIN) continue;
    const double keep = row.weight / total;
    const double gain = tail.weight * x / total;
    const auto mix = [&](double& stored, double& incoming) {
      const double miss = incoming - x * stored;
      stored = keep * stored + gain * incoming;
      incoming = miss;
    };
    for (int k = 1; i + k < band.width(); ++k) mix(row.a[k], a[i + k]);
    for (int k = 0; k < kMostWidth; ++k) mix(tails[first + i][k], tail.a[k]);
    mix(row.target, tail.target);
    row.weight = total;
    band.set(first + i, row);
    tail.weight *= keep;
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
  coef_.resize(size_ + width - 1);
  columns_ = end_columns(basis, coef_.size());
  inner_ = Band(end - border, width);
  std::vector<BandRow> tails(inner_.size());
  for (std::size_t j = 0; j < size_; ++j) {
    const Equation row = system.equation(j);
    const std::size_t first = std::max(j, border);
    BandRow within{};
    for (std::size_t i = first; i < std::min(j + width, end); ++i) within[i - first] = row.a[i - j];
    Equation tail{row.weight, {}, row.target};
    for (int k = 0; k < degree_; ++k) tail.a[k] = left_side(row, width, &columns_[k][j]);
    rotate_in(inner_, tails, first - border, within, tail);
    outer_.add(0, tail);
  }
  std::copy_n(inner_.solve().begin(), inner_.size(), coef_.begin() + degree_);
  for (int k = 0; k < degree_; ++k) {
    for (std::size_t j = 0; j < inner_.size(); ++j) inner_.target(j) = -tails[j][k];
    std::copy_n(inner_.solve().begin(), inner_.size(), columns_[k].begin() + degree_);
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
