#include "rows/rows.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "linalg/finite.hpp"
#include "linalg/scaling.hpp"
#include "rows/column.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// False for NaN too.
bool is_good(double x, double y, double w) {
  // Without branches, which scattered gaps would defeat.
  const bool finite_x = std::abs(x) < kInfinity;
  const bool finite_y = std::abs(y) < kInfinity;
  return finite_x & finite_y & (w > 0.0) & (w < kInfinity);
}

double weight_at(const simd::Tile& tile, std::size_t i) {
  return tile.w != nullptr ? tile.w[i] : 1.0;
}

bool all_good(const simd::Tile& tile) {
  constexpr double kLeast = std::numeric_limits<double>::denorm_min();
  return all_finite(tile.x, tile.n) && all_finite(tile.y, tile.n) &&
         (tile.w == nullptr || simd::kernels().all_within(tile.w, tile.n, kLeast, kInfinity));
}

/// A fixed pseudo-random fraction in [0, 1), so that a sample cannot fall in step with periodic x.
double jitter(std::uint64_t i) {
  i *= 0x9E3779B97F4A7C15U;
  i = (i ^ (i >> 32U)) * 0xD6E8FEB86659FD93U;
  return static_cast<double>(static_cast<std::int64_t>(i >> 11U)) * 0x1p-53;
}

}  // namespace

void Points::reserve(std::size_t n) {
  for (auto* column : {&x, &y, &w}) column->reserve(n);
}

void Points::clear() {
  for (auto* column : {&x, &y, &w}) column->clear();
}

void Points::append(const Points& other) {
  x.insert(x.end(), other.x.begin(), other.x.end());
  y.insert(y.end(), other.y.begin(), other.y.end());
  w.insert(w.end(), other.w.begin(), other.w.end());
}

Rows::Rows(const Data& data)
    : data_(data),
      in_place_(is_plain(data.x) && is_plain(data.y) && data.mask.data == nullptr &&
                (data.weighting == Weighting::none ||
                 (data.weighting == Weighting::weights && is_plain(data.w)))) {
  const auto check_length = [&](const Column& column, const char* name) {
    if (column.size != size()) {
      refuse("x and ", name, " must have the same length, got ", size(), " and ", column.size);
    }
  };
  check_length(data.y, data.y_name);
  if (data.weighting != Weighting::none) check_length(data.w, weighting_name(data_.weighting));
  if (data.mask.data != nullptr) check_length(data.mask, "the mask");

  for (std::size_t i = 0; data.weighting == Weighting::sigma && i < size(); ++i) {
    if (data.mask.data != nullptr && entry(data.mask, i) != 0.0) continue;
    if (is_good(entry(data.x, i), entry(data.y, i), entry(data.w, i))) {
      sigma_exponent_ = exponent_of(entry(data.w, i));
      break;
    }
  }
}

// buffer: (4, n). read(column, space) gives n entries of the column, in `space` if it must.
template <class Read>
simd::Tile Rows::assemble(std::size_t n, double* buffer, const Read& read) const {
  const auto space = [&](int slot) { return buffer != nullptr ? buffer + slot * n : nullptr; };
  double* weights = space(2);
  simd::Tile tile{read(data_.x, space(0)), read(data_.y, space(1)), nullptr, n, data_.omit_nan};
  if (data_.weighting != Weighting::none) tile.w = read(data_.w, weights);
  if (data_.weighting == Weighting::sigma) {
    const double unit = power_of_two(sigma_exponent_);
    for (std::size_t i = 0; i < n; ++i) {
      const double ratio = unit / tile.w[i];
      const double weight = ratio * std::abs(ratio);
      weights[i] = weight == 0.0 ? -1.0 : weight;  // only a zero weight may drop a row
    }
    tile.w = weights;
  }
  if (data_.mask.data != nullptr) {
    const double* masked = read(data_.mask, space(3));
    if (tile.w == nullptr) std::fill_n(weights, n, 1.0);
    if (tile.w != nullptr && tile.w != weights) std::copy_n(tile.w, n, weights);
    for (std::size_t i = 0; i < n; ++i) {
      const double weight = weights[i];
      weights[i] = masked[i] != 0.0 ? 0.0 : weight;
    }
    tile.w = weights;
  }
  return tile;
}

simd::Tile Rows::tile(std::size_t begin, std::size_t n, double* buffer) const {
  return assemble(n, buffer, [&](const Column& column, double* space) {
    return read(column, begin, n, space);
  });
}

// For a row that is not good.
void Rows::refuse_unless_left_out(const simd::Tile& tile, std::size_t i, std::size_t row) const {
  const double w = weight_at(tile, i);
  if (w == 0.0) return;
  if (w < 0.0 || w == kInfinity) {
    const double given = entry(data_.w, row);
    if (data_.weighting == Weighting::weights) {
      refuse("weights must be finite and not negative, got ", given, " at index ", row);
    }
    if (!(given > 0.0 && given < kInfinity)) {
      refuse("sigma must be positive and finite, got ", given, " at index ", row);
    }
    refuse("sigma must span fewer than 150 orders of magnitude, got ", given, " at index ", row,
           " and others near ", power_of_two(sigma_exponent_));
  }
  const std::pair<const char*, double> values[] = {
      {"x", tile.x[i]}, {data_.y_name, tile.y[i]}, {weighting_name(data_.weighting), w}};
  for (const auto& [name, value] : values) {
    if (std::isinf(value)) refuse(name, " must be finite, got ", value, " at index ", row);
  }
  for (const auto& [name, value] : values) {
    if (std::isnan(value) && !data_.omit_nan) {
      refuse(name, " has a missing value (NaN) at index ", row,
             "; pass nan_policy=\"omit\" to leave such rows out");
    }
  }
}

simd::Tile Rows::checked(const simd::Tile& tile, std::size_t first_row, Points& space) const {
  if (all_good(tile)) return {tile.x, tile.y, tile.w, tile.n, false};
  space.clear();
  append_checked(tile, first_row, space);
  return {space.x.data(), space.y.data(), tile.w != nullptr ? space.w.data() : nullptr,
          space.size(), false};
}

void Rows::append_checked(const simd::Tile& tile, std::size_t first_row, Points& points) const {
  if (all_good(tile)) {
    points.x.insert(points.x.end(), tile.x, tile.x + tile.n);
    points.y.insert(points.y.end(), tile.y, tile.y + tile.n);
    if (tile.w != nullptr) points.w.insert(points.w.end(), tile.w, tile.w + tile.n);
    points.w.resize(points.size(), 1.0);
    return;
  }
  std::size_t kept = points.size();
  for (auto* column : {&points.x, &points.y, &points.w}) column->resize(kept + tile.n);
  double* x = points.x.data();
  double* y = points.y.data();
  double* w = points.w.data();
  std::array<std::uint16_t, kTileRows> others;
  std::size_t other_count = 0;
  for (std::size_t i = 0; i < tile.n; ++i) {
    const double weight = weight_at(tile, i);
    const std::size_t good = is_good(tile.x[i], tile.y[i], weight) ? 1 : 0;
    x[kept] = tile.x[i];
    y[kept] = tile.y[i];
    w[kept] = weight;
    others[other_count] = static_cast<std::uint16_t>(i);
    kept += good;
    other_count += 1 - good;
  }
  for (std::size_t k = 0; k < other_count; ++k)
    refuse_unless_left_out(tile, others[k], first_row + others[k]);
  for (auto* column : {&points.x, &points.y, &points.w}) column->resize(kept);
}

void Rows::validate() const {
  Points space;
  for_each_tile(0, size(),
                [&](const simd::Tile& tile, std::size_t row) { checked(tile, row, space); });
}

Points Rows::all() const {
  Points points;
  points.reserve(size());
  for_each_tile(0, size(), [&](const simd::Tile& tile, std::size_t first_row) {
    append_checked(tile, first_row, points);
  });
  return points;
}

Points Rows::sample(std::size_t count) const {
  std::vector<std::size_t> indices(count);
  const double step = static_cast<double>(size()) / static_cast<double>(count);
  for (std::size_t i = 1; i < count; ++i) {
    const double position = (static_cast<double>(i) + jitter(i)) * step;
    indices[i] =
        std::min(size() - 1, static_cast<std::size_t>(static_cast<std::int64_t>(position)));
  }
  if (count > 1) indices.back() = size() - 1;

  std::vector<double> buffer(4 * count);
  const simd::Tile tile = assemble(count, buffer.data(), [&](const Column& column, double* space) {
    gather(column, indices.data(), count, space);
    return space;
  });
  Points points;
  points.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double w = weight_at(tile, i);
    if (is_good(tile.x[i], tile.y[i], w)) points.push_back(tile.x[i], tile.y[i], w);
  }
  return points;
}

std::size_t largest_y(const Points& points) {
  std::size_t at = 0;
  double largest = 0.0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (std::abs(points.y[i]) > largest) {
      largest = std::abs(points.y[i]);
      at = i;
    }
  }
  return at;
}

void refuse_no_rows(const Data& data) {
  if (data.x.size == 0)
    refuse<Undetermined>("x and ", data.y_name, " are empty; a fit needs at least one point");
  refuse<Undetermined>("no points are left to fit: all ", data.x.size,
                       " rows are missing, masked or of weight zero");
}

}  // namespace fastcurve::core
