#include "models/formula/jacobian.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scaling.hpp"
#include "rows/reduce.hpp"

namespace fastcurve::formula {

Jacobian::Jacobian(const Compiled& compiled, const std::vector<int>& order)
    : compiled_(compiled),
      order_(order),
      kernels_(FASTCURVE_WIDEST(sum_kernels)),
      evaluator_(compiled.gradient) {}

void Jacobian::values(const double* parameters, const double* x, std::size_t n, double* out) {
  evaluator_.set(parameters);
  evaluator_.values(x, n, out, compiled_.names.size());
}

bool Jacobian::reduce(const Sample& sample, const double* parameters, int count, double least,
                      Triangle& t) {
  evaluator_.set(parameters);
  if (least < 1.0) {
    pass(sample, parameters, count, &Jacobian::add_products, &Jacobian::merge_products, t);
    if (std::isnan(t.r.back())) return false;
  }
  if (least >= 1.0 || !t.factor_products(least)) {
    pass(sample, parameters, count, &Jacobian::add_reflections, &Jacobian::merge_reflections, t);
    for (int j = 0; j <= count; ++j) {
      double squares = 0.0;
      for (int i = 0; i <= j; ++i) squares += t(i, j) * t(i, j);
      const double length = std::sqrt(squares);
      for (int i = 0; length > 0.0 && i <= j; ++i) t(i, j) /= length;
      t.norm[j] *= length;
    }
  }
  for (int j = 0; j < count; ++j) {
    const double factor = evaluator_.number(order_[j]);
    if (t.norm[j] != 0.0) t.norm[j] *= std::abs(factor);
    if (!std::isfinite(t.norm[j])) return false;
    if (t.norm[j] < 1e-305) t.norm[j] = 0.0;
    const double sign = t.norm[j] == 0.0 ? 0.0 : std::copysign(1.0, factor);
    for (int i = 0; i <= j; ++i) t(i, j) *= sign;
  }
  return std::isfinite(t.residual());
}

void Jacobian::start(int count, Triangle& t) {
  t.reset(count + 1);
  std::fill(t.norm.begin(), t.norm.end(), 0.0);
  for (int j = 0; j < count; ++j) columns_[j] = evaluator_.tile(order_[j]);
  columns_[count] = residual_.data();
}

void Jacobian::pass(const Sample& sample, const double* parameters, int count, Add add, Merge merge,
                    Triangle& t) {
  if (sample.rows == nullptr) {
    start(count, t);
    add_rows(sample.points, sample.w_scale, add, t);
    return;
  }
  const core::Rows& rows = *sample.rows;
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    Jacobian own(compiled_, order_);
    own.evaluator_.set(parameters);
    Triangle part;
    own.start(count, part);
    core::Points space;
    rows.for_each_tile(begin, end, [&](const simd::Tile& tile, std::size_t first_row) {
      const bool all_count = sample.n == rows.size();
      own.add_rows(all_count ? tile : rows.checked(tile, first_row, space), sample.w_scale, add,
                   part);
    });
    return part;
  };
  t = core::reduce(rows.size(), compiled_.gradient.nanoseconds_per_point(), of_range,
                   [&](Triangle& total, const Triangle& part) { (this->*merge)(total, part); });
}

void Jacobian::add_rows(const simd::Tile& rows, double w_scale, Add add, Triangle& t) {
  const double* const fitted = evaluator_.tile(compiled_.names.size());
  for (std::size_t at = 0; at < rows.n; at += kTile) {
    const simd::Tile tile{rows.x + at, rows.y + at, rows.w != nullptr ? rows.w + at : nullptr,
                          std::min(kTile, rows.n - at), false};
    evaluator_.run(tile.x, tile.n);
    kernels_.residuals(tile, fitted, w_scale, residual_.data(), weight_.data());
    (this->*add)(tile.n, t);
  }
}

void Jacobian::add_products(std::size_t n, Triangle& t) {
  kernels_.products(columns_.data(), t.columns, weight_.data(), n, t.r.data());
}

void Jacobian::merge_products(Triangle& total, const Triangle& part) {
  for (std::size_t i = 0; i < total.r.size(); ++i) total.r[i] += part.r[i];
}

void Jacobian::add_reflections(std::size_t n, Triangle& t) {
  weighed_.resize(kTile * t.columns);
  Numbers scales;
  for (int j = 0; j < t.columns; ++j) {
    const double largest = kernels_.weigh(columns_[j], weight_.data(), n, &weighed_[j * kTile]);
    if (largest > t.norm[j]) {
      const double unit = std::isinf(largest) ? largest : 2.0 / core::unit_scale(largest);
      for (int i = 0; i <= j; ++i) t(i, j) *= t.norm[j] / unit;
      t.norm[j] = unit;
    }
    scales[j] = t.norm[j] > 0.0 ? 1.0 / t.norm[j] : 0.0;
  }
  kernels_.reflect(weighed_.data(), scales.data(), t.columns, n, t.r.data());
}

// The part's triangle stands for its rows.
void Jacobian::merge_reflections(Triangle& total, const Triangle& part) {
  std::vector<double> rows(kTile * part.columns);
  weight_.fill(1.0);
  for (int j = 0; j < part.columns; ++j) {
    for (int i = 0; i <= j; ++i) rows[i + j * kTile] = part(i, j) * part.norm[j];
    columns_[j] = &rows[j * kTile];
  }
  add_reflections(part.columns, total);
}

}  // namespace fastcurve::formula
