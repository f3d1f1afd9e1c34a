#include "linalg/band.hpp"

#include <algorithm>
#include <cmath>

namespace fastcurve::core {
namespace {

// A lighter term would be lost to underflow, and dividing by it could overflow.
constexpr double kLeastWeight = 1e-290;

/// Rotates the equation into the rows from `row` on. Returns what is left of it.
template <int Width>
double rotate(double* row, const Equation& equation) {
  double weight = equation.weight;
  double a[Width + 1];
  std::copy_n(equation.a.begin(), Width, a);
  a[Width] = equation.target;
#pragma GCC unroll 6
  for (int i = 0; i < Width; ++i, row += Width + 1) {
    const double x = a[i];
    const double total = row[0] + weight * x * x;
    if (x == 0.0 || total < kLeastWeight) continue;
    const double keep = row[0] / total;
    const double gain = weight * x / total;
    const auto mix = [&](double& stored, double& incoming) {
      const double miss = incoming - x * stored;
      // Untouched by an equation that agrees with it, so that tied x leave exact zeros.
      if (miss != 0.0) stored = keep * stored + gain * incoming;
      incoming = miss;
    };
    for (int k = 1; i + k < Width; ++k) mix(row[k], a[i + k]);
    mix(row[Width], a[Width]);
    row[0] = total;
    weight *= keep;
    if (weight == 0.0) return 0.0;
  }
  return weight * a[Width] * a[Width];
}

}  // namespace

Band::Band(std::size_t size, int width)
    : values((size + width - 1) * (width + 1)), size_(size), width_(width) {}

Equation Band::equation(std::size_t j) const {
  const double* row = values.data() + j * stride();
  Equation result{row[0], {1.0}, row[width_]};
  for (int k = 1; k < kMostWidth; ++k) result.a[k] = k < width_ ? row[k] : 0.0;
  return result;
}

void Band::set(std::size_t j, const Equation& equation) {
  double* row = values.data() + j * stride();
  std::copy_n(equation.a.begin(), width_, row);
  row[0] = equation.weight;
  row[width_] = equation.target;
}

void Band::add(std::size_t first, const Equation& equation) {
  static constexpr std::array kRotate{rotate<1>, rotate<2>, rotate<3>,
                                      rotate<4>, rotate<5>, rotate<6>};
  if (equation.weight == 0.0) return;
  leftover += kRotate[width_ - 1](values.data() + first * stride(), equation);
}

void Band::merge(const Band& other) {
  for (std::size_t j = 0; j < size_; ++j) {
    if (other.weight(j) > 0.0) add(j, other.equation(j));
  }
  leftover += other.leftover;
}

std::vector<double> Band::solve() const {
  std::vector<double> c(size_ + width_ - 1);
  for (std::size_t j = size_; j-- > 0;) {
    const double* row = values.data() + j * stride();
    double value = row[width_];
    for (int k = width_ - 1; k > 0; --k) value -= row[k] * c[j + k];
    c[j] = value;
  }
  return c;
}

double Band::sum_at(const std::vector<double>& c) const {
  double sum = leftover;
  for (std::size_t j = 0; j < size_; ++j) {
    const double* row = values.data() + j * stride();
    double miss = c[j] - row[width_];
    for (int k = 1; k < width_; ++k) miss += row[k] * c[j + k];
    sum += row[0] * miss * miss;
  }
  return sum;
}

double Band::diagonal(std::size_t j) const {
  double sum = weight(j);
  for (std::size_t k = 1; k < stride() - 1 && k <= j; ++k) {
    const double entry = values[(j - k) * stride() + k];
    sum += weight(j - k) * entry * entry;
  }
  return sum;
}

std::size_t Band::rank() const {
  std::size_t count = 0;
  for (std::size_t j = 0; j < size_; ++j) count += weight(j) > 0.0 ? 1 : 0;
  return count;
}

// Back substitution on the factor itself. The same recursion on the inverse would lose twice the
// digits, as neighbouring unknowns of a smooth curve are almost perfectly correlated.
void Band::covariance_factors(
    const std::function<void(std::size_t, const BandBlock&)>& visit) const {
  const int last = width_ - 1;
  BandBlock f{};
  for (std::size_t j = size_; j-- > 0;) {
    // The last unknown leaves the block, and its column is rotated into the others.
    for (int i = last - 1; i >= 0; --i) {
      const double length = std::sqrt(f[i][i] * f[i][i] + f[i][last] * f[i][last]);
      if (length == 0.0) continue;
      const double cosine = f[i][i] / length;
      const double sine = f[i][last] / length;
      for (int r = 0; r <= i; ++r) {
        const double kept = cosine * f[r][i] + sine * f[r][last];
        f[r][last] = cosine * f[r][last] - sine * f[r][i];
        f[r][i] = kept;
      }
    }
    const double* row = values.data() + j * stride();
    BandRow first{1.0 / std::sqrt(row[0])};
    for (int r = last; r > 0; --r) {
      for (int k = r; k <= last; ++k) {
        f[r][k] = f[r - 1][k - 1];
        first[k] -= row[r] * f[r][k];
      }
    }
    f[0] = first;
    visit(j, f);
  }
}

}  // namespace fastcurve::core
