#include "summary/rotations.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "linalg/scaling.hpp"
#include "summary/chunks.hpp"

namespace fastcurve::core {
namespace {

constexpr double kNanosecondsPerRotation = 10.0;

/// Rotating in the same x twice leaves rounding that passes for one more distinct x. So the rows at
/// a cell's first `degree` distinct x are pooled; with any more, it has full rank anyway.
class Rotator {
 public:
  Rotator() = default;
  Rotator(std::size_t cells, int degree)
      : degree_(degree),
        factors_(cells, degree),
        places_(cells * degree, NAN),
        pools_(cells * degree, 1) {}

  void add(std::size_t cell, double t, double weight, double y, bool weighted) {
    factors_.counts[cell] += 1.0;
    if (weighted) factors_.squared_weights[cell] += weight * weight;
    pool(cell, t, weight, y);
  }

  void merge(const Rotator& other) {
    factors_.merge(other.factors_);
    other.for_each_pool([&](auto... row) { pool(row...); });
    pools_.leftover += other.pools_.leftover;
  }

  CellFactors finish() && {
    for_each_pool([&](auto... row) { rotate(row...); });
    factors_.band.leftover += pools_.leftover;
    return std::move(factors_);
  }

 private:
  void pool(std::size_t cell, double t, double weight, double y) {
    for (std::size_t p = cell * degree_; p < (cell + 1) * degree_; ++p) {
      if (std::isnan(places_[p])) places_[p] = t;
      if (places_[p] != t) continue;
      factors_.leftovers[cell] += pools_.add(p, {weight, {1.0}, y});
      return;
    }
    rotate(cell, t, weight, y);
  }

  void rotate(std::size_t cell, double t, double weight, double y) {
    Equation row{weight, {1.0}, y};
    for (std::size_t k = 1; k <= degree_; ++k) row.a[k] = row.a[k - 1] * t;
    factors_.leftovers[cell] += factors_.band.add(cell * (degree_ + 1), row);
  }

  template <class Body>
  void for_each_pool(const Body& body) const {
    for (std::size_t p = 0; p < places_.size(); ++p) {
      if (pools_.weight(p) > 0.0) body(p / degree_, places_[p], pools_.weight(p), pools_.target(p));
    }
  }

  std::size_t degree_ = 0;
  CellFactors factors_;
  std::vector<double> places_;  // (cells, degree): the t of each pool, or NaN
  Band pools_;                  // their weights and means
};

}  // namespace

CellFactors rotate_rows(const Rows& rows, const Cells& cells, int degree, const CellUnits& units,
                        const std::vector<char>& wanted) {
  const double w_scale = power_of_two(rows.weight_exponent() - units.weight_exponent);
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    Rotator rotator(cells.size(), degree);
    Points space;
    std::array<std::uint32_t, Rows::kTileRows> found;
    rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
      const simd::Tile tile = rows.checked(raw, first_row, space);
      const bool weighted = tile.w != nullptr;
      cells.index().locate(tile.x, tile.n, found.data());
      for (std::size_t i = 0; i < tile.n; ++i) {
        const std::size_t c = found[i];
        if (wanted[c] == 0) continue;
        rotator.add(c, (tile.x[i] - cells.edges()[c]) * cells.scale(c),
                    weighted ? tile.w[i] * w_scale : 1.0, (tile.y[i] - units.level) * units.y_scale,
                    weighted);
      }
    });
    return rotator;
  };
  return reduce_chunks(rows, cells, kNanosecondsPerRotation, of_range, &Rotator::merge).finish();
}

}  // namespace fastcurve::core
