#include "linalg/band.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "linalg/rotate.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::core {
namespace {

/// A diagonal block of the inverse of the normal equations, as F diag(d) F^T with F unit upper
/// triangular. Back substitution moves it up the factor itself. The same recursion on the inverse
/// would lose twice the digits, as neighbouring unknowns of a smooth curve are almost perfectly
/// correlated.
template <int Width>
struct InverseBlock {
  double f[Width][Width] = {};  // above the diagonal
  double d[Width] = {};

  /// From the block at j + 1 to that at j, whose row of the band this is.
  void step(const double* row) {
    // The last unknown leaves the block, and its column is rotated into the others.
    constexpr int kLast = Width - 1;
    double weight = d[kLast];
    for (int i = kLast - 1; i >= 0; --i) {
      const double x = f[i][kLast];
      const double total = d[i] + weight * x * x;
      if (total == 0.0) continue;
      const double keep = d[i] / total;
      const double gain = weight * x / total;
      for (int r = 0; r < i; ++r) {
        const double incoming = f[r][kLast];
        f[r][kLast] -= x * f[r][i];
        f[r][i] = keep * f[r][i] + gain * incoming;
      }
      d[i] = total;
      weight *= keep;
    }
    for (int k = kLast; k > 0; --k) {
      d[k] = d[k - 1];
      double first = -row[k];
      for (int r = k - 1; r > 0; --r) {
        f[r][k] = f[r - 1][k - 1];
        first -= row[r] * f[r][k];
      }
      f[0][k] = first;
    }
    d[0] = 1.0 / row[0];
  }

  /// weight times the variance of first c[j] + a[1] c[j + 1] + ...
  double leverage(double weight, double first, const double* a) const {
    double sum = weight * first * first * d[0];
    for (int k = 1; k < Width; ++k) {
      double term = a[k] + first * f[0][k];
      for (int r = 1; r < k; ++r) term += a[r] * f[r][k];
      sum += weight * term * term * d[k];
    }
    return sum;
  }
};

/// Calls visit(j, the block at j) for j from last to first.
template <class Visit>
void for_each_block(const Band& band, const Visit& visit) {
  with_width(band.width(), [&](auto width) {
    InverseBlock<width> block;
    for (std::size_t j = band.size(); j-- > 0;) {
      block.step(band.row(j));
      visit(j, block);
    }
  });
}

}  // namespace

Band::Band(std::size_t size, int width)
    : values((size + width - 1) * (width + 1)), size_(size), width_(width) {}

double Band::add(std::size_t first, const Equation& equation) {
  if (equation.weight == 0.0) return 0.0;
  const double left =
      with_width(width_, [&](auto width) { return rotate_into<width>(row(first), equation); });
  leftover += left;
  return left;
}

Band Band::plus(const std::vector<Equation>& equations, double factor) const {
  Band sum(size_, width_);
  with_width(width_, [&](auto width) {
    constexpr int kWidth = decltype(width)::value;
    double left = 0.0;
    for (std::size_t j = 0; j < size_; ++j) {
      if (j < equations.size()) left += rotate_into<kWidth>(sum.row(j), equations[j], factor);
      std::array<double, kWidth + 1> a{1.0};
      std::copy_n(row(j) + 1, kWidth, a.begin() + 1);
      if (weight(j) > 0.0) left += rotate_into<kWidth>(sum.row(j), weight(j), a);
    }
    sum.leftover = left;
  });
  return sum;
}

std::vector<double> Band::solve() const {
  std::vector<double> c(size_ + width_ - 1);
  for (std::size_t j = size_; j-- > 0;) {
    const double* own = row(j);
    double value = own[width_];
    for (int k = width_ - 1; k > 0; --k) value -= own[k] * c[j + k];
    c[j] = value;
  }
  return c;
}

double Band::sum_at(const std::vector<double>& c) const {
  double sum = leftover;
  for (std::size_t j = 0; j < size_; ++j) {
    const double* own = row(j);
    double miss = c[j] - own[width_];
    for (int k = 1; k < width_; ++k) miss += own[k] * c[j + k];
    sum += own[0] * miss * miss;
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

double Band::log_determinant() const {
  double product = 1.0;
  double exponent = 0.0;
  for (std::size_t j = 0; j < size_; ++j) {
    product *= weight(j);
    exponent += exponent_of(product);
    product *= unit_scale(product);
  }
  return std::log(product) + exponent * std::log(2.0);
}

std::vector<double> Band::leverages(const std::vector<Equation>& equations) const {
  std::vector<double> result(equations.size());
  for_each_block(*this, [&](std::size_t j, const auto& block) {
    if (j >= equations.size()) return;
    result[j] = block.leverage(equations[j].weight, equations[j].a[0], equations[j].a.data());
  });
  return result;
}

std::vector<double> Band::leverages(const Band& part) const {
  std::vector<double> result(size_);
  for_each_block(*this, [&](std::size_t j, const auto& block) {
    result[j] = block.leverage(part.weight(j), 1.0, part.row(j));
  });
  return result;
}

void Band::covariance_factors(
    const std::function<void(std::size_t, const BandBlock&)>& visit) const {
  BandBlock factor{};
  for_each_block(*this, [&](std::size_t j, const auto& block) {
    for (int k = 0; k < static_cast<int>(std::size(block.d)); ++k) {
      factor[k][k] = std::sqrt(block.d[k]);
      for (int r = 0; r < k; ++r) factor[r][k] = block.f[r][k] * factor[k][k];
    }
    visit(j, factor);
  });
}

}  // namespace fastcurve::core
