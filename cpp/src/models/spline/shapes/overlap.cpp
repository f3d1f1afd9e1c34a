#include "models/spline/shapes/overlap.hpp"

#include <algorithm>
#include <array>

#include "linalg/scaling.hpp"
#include "rows/reduce.hpp"

namespace fastcurve::core {
namespace {

constexpr double kNanosecondsPerOverlap = 12.0;
// Each chunk has a matrix of its own.
constexpr std::size_t kMostOverlapChunks = 8;

/// The values of the B-splines that reach an x.
class BasisValues {
 public:
  explicit BasisValues(const SplineBasis& basis)
      : knots_(basis.knots), index_({knots_.begin() + 1, knots_.end() - 1}) {
    for (std::size_t cell = 0; cell < basis.cells(); ++cell) {
      const double width = knots_[cell + 1] - knots_[cell];
      const BandBlock taylor = basis.taylor(cell, knots_[cell], width);
      per_unit_.push_back(1.0 / width);
      for (int k = 0; k <= basis.degree; ++k) {
        for (int j = 0; j <= basis.degree; ++j) powers_.push_back(taylor[j][k]);
      }
    }
  }

  const CellIndex& index() const { return index_; }

  template <int Width>
  Eigen::Matrix<double, 1, Width> at(double x, std::size_t cell) const {
    using Terms = Eigen::Map<const Eigen::Matrix<double, 1, Width>>;
    const double t = (x - knots_[cell]) * per_unit_[cell];
    const double* terms = powers_.data() + cell * Width * Width;
    Eigen::Matrix<double, 1, Width> values = Terms(terms + (Width - 1) * Width);
    for (int k = Width - 2; k >= 0; --k) values = values * t + Terms(terms + k * Width);
    return values;
  }

 private:
  const std::vector<double>& knots_;
  CellIndex index_;
  std::vector<double> per_unit_;
  std::vector<double> powers_;  // (cells, power, B-spline)
};

template <int Width>
void add_tile(const simd::Tile& tile, const double* phases, double w_scale,
              const BasisValues& trend, const BasisValues& cycle, RowMatrix& sums) {
  std::array<std::uint32_t, Rows::kTileRows> row;
  std::array<std::uint32_t, Rows::kTileRows> column;
  trend.index().locate(tile.x, tile.n, row.data());
  cycle.index().locate(phases, tile.n, column.data());
  for (std::size_t i = 0; i < tile.n; ++i) {
    const auto left = trend.at<Width>(tile.x[i], row[i]);
    auto right = cycle.at<Width>(phases[i], column[i]);
    if (tile.w != nullptr) right *= tile.w[i] * w_scale;
    for (int j = 0; j < Width; ++j) sums.block<1, Width>(row[i] + j, column[i]) += left[j] * right;
  }
}

}  // namespace

RowMatrix overlap(const Rows& rows, const CellUnits& units, const SplineBasis& trend,
                  const SplineBasis& cycle, const Phase& phase) {
  static constexpr std::array kAddTile{add_tile<2>, add_tile<3>, add_tile<4>, add_tile<5>,
                                       add_tile<6>};
  const BasisValues of_trend(trend);
  const BasisValues of_cycle(cycle);
  const double w_scale = power_of_two(rows.weight_exponent() - units.weight_exponent);
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    RowMatrix sums = RowMatrix::Zero(trend.size(), cycle.size());
    Points space;
    std::array<double, Rows::kTileRows> phases;
    rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
      const simd::Tile tile = rows.checked(raw, first_row, space);
      phase(tile.x, tile.n, phases.data());
      kAddTile[trend.degree - 1](tile, phases.data(), w_scale, of_trend, of_cycle, sums);
    });
    return sums;
  };
  const std::size_t affordable = rows.size() / (trend.size() * cycle.size());
  return reduce(
      rows.size(), kNanosecondsPerOverlap, of_range,
      [](RowMatrix& total, const RowMatrix& part) { total += part; },
      std::clamp<std::size_t>(affordable, 1, kMostOverlapChunks));
}

}  // namespace fastcurve::core
