#include "inference/residual_pass.hpp"

#include <algorithm>
#include <cmath>

#include "fastcurve/core/polynomial.hpp"
#include "linalg/scaling.hpp"
#include "ranks/quantiles.hpp"

namespace fastcurve::core {
namespace {

/// Leaves a polynomial of low degree to the kernel.
void inline_polynomial(const Polynomial& curve, simd::ScatterTask& task) {
  const NewtonBasis& basis = curve.basis();
  const int degree = basis.size() - 1;
  if (degree < 1 || degree > simd::kMostScatterDegree) return;
  task.origin = basis.nodes[0] * task.x_scale;
  double scale = task.r_scale;
  for (int k = 0; k <= degree; ++k) {
    task.coef[k] = curve.newton_coef()[k] * scale;
    if (k == degree) break;
    task.nodes[k] = basis.nodes[k] * task.x_scale - task.origin;
    scale *= basis.scales[k] / task.x_scale;
  }
  task.degree = degree;
}

}  // namespace

EvenCells EvenCells::over(Interval domain, std::size_t count) {
  constexpr double kBelow = 0.001414213562;
  constexpr double kAbove = 0.002718281828;
  const double parts = static_cast<double>(count) - kBelow - kAbove;
  const double width = domain.upper / parts - domain.lower / parts;
  return {domain.lower - kBelow * width, width, count};
}

ResidualPass::ResidualPass(const Curve& curve, const Rows& rows, const EvenCells& cells)
    : curve_(curve), rows_(rows) {
  constexpr std::size_t kSampleSize = 32;
  const Data& data = rows.data();
  const bool weighted = data.weighting != Weighting::none || data.mask.data != nullptr;
  lines_per_cell_ = weighted ? simd::kWeightedRecord / simd::kPlainRecord : 1;
  Points typical = rows.sample(std::min(kSampleSize, rows.size()));
  for (std::size_t at = 0; typical.size() == 0 && at < rows.size(); at += Rows::kTileRows) {
    rows.for_each_tile(
        at, std::min(rows.size(), at + Rows::kTileRows),
        [&](const simd::Tile& tile, std::size_t row) { rows.append_checked(tile, row, typical); });
  }
  empty_ = ResidualCells::in_units_of(typical, rows.weight_exponent());

  const auto [lower, upper] = curve.domain();
  const double x_scale = unit_scale(0.5 * upper - 0.5 * lower);
  task_ = {x_scale,
           lower * x_scale,
           power_of_two(-empty_.r_exponent),
           power_of_two(rows.weight_exponent() - empty_.w_exponent),
           cells.start,
           1.0 / cells.width,
           0.0,
           static_cast<double>(cells.count - 1),
           0,
           {},
           {}};
  const auto* polynomial = dynamic_cast<const Polynomial*>(&curve);
  if (polynomial != nullptr && polynomial->order() == 0 && !weighted)
    inline_polynomial(*polynomial, task_);
}

ResidualPass::ResidualPass(const Curve& curve, const Rows& rows, const CellIndex& index,
                           double centre)
    : ResidualPass(curve, rows, {0.0, 1.0, index.cells()}) {
  index_ = &index;
  task_.degree = 0;
  task_.origin = centre * task_.x_scale;
}

ResidualPass::Part ResidualPass::part_for(Interval x) const {
  const auto cell_of = [&](double value, double otherwise) {
    const double position = (value - task_.start) * task_.per_unit;
    return static_cast<std::size_t>(std::isfinite(position) ? std::clamp(position, 0.0, task_.last)
                                                            : otherwise);
  };
  const std::size_t first = cell_of(x.lower, 0.0);
  const std::size_t last = std::max(first, cell_of(x.upper, task_.last));
  return {first, std::vector<Part::Line>((last - first + 1) * lines_per_cell_), {}, true};
}

void ResidualPass::straighten(const simd::Tile& tile, simd::ScatterTask& task) const {
  const double first = tile.x[0];
  const double span = tile.x[tile.n - 1] - first;
  const std::array<double, 4> x{first, first + span, first + 0.5 * span, first + 0.25 * span};
  std::array<double, 4> y;
  curve_.evaluate_tile(x.data(), x.size(), y.data());
  const double rise = y[1] - y[0];
  const double bulge = y[2] - y[0] - 0.5 * rise;
  if (!(std::abs(bulge) + std::abs(y[3] - y[0] - 0.25 * rise) < line_error_) || span == 0.0) return;
  task.degree = 1;
  task.coef[1] = rise * task.r_scale / (span * task.x_scale);
  // A parabola lies two thirds of its bulge above its chord, on average.
  task.coef[0] = (y[0] + bulge * (2.0 / 3.0)) * task.r_scale -
                 task.coef[1] * (first * task.x_scale - task.origin);
}

void ResidualPass::add(Part& part, const simd::Tile& raw, std::size_t first_row) const {
  const bool all_count = raw.w == nullptr && !raw.omit_nan;
  const simd::Tile tile = all_count ? raw : rows_.checked(raw, first_row, part.space);
  std::array<double, Rows::kTileRows> fitted;
  std::array<std::uint32_t, Rows::kTileRows> cells;
  simd::ScatterTask task = task_;
  if (line_error_ > 0.0 && all_count && task.degree != 1) straighten(tile, task);
  if (task.degree == 0) curve_.evaluate_tile(tile.x, tile.n, fitted.data());
  if (index_ != nullptr) index_->locate(tile.x, tile.n, cells.data());
  const std::size_t count = part.lines.size() / lines_per_cell_;
  task.first = static_cast<double>(part.first);
  task.last = static_cast<double>(part.first + count - 1);
  part.held &= FASTCURVE_WIDEST(simd::noise_kernels)
                   .scatter(tile, fitted.data(), index_ != nullptr ? cells.data() : nullptr, task,
                            reinterpret_cast<double*>(part.lines.data()));
}

ResidualCells ResidualPass::total(const std::vector<Part>& parts) const {
  Part all = part_for({-HUGE_VAL, HUGE_VAL});
  for (const Part& part : parts) {
    Part::Line* into = &all.lines[part.first * lines_per_cell_];
    for (std::size_t i = 0; i < part.lines.size(); ++i) {
      for (std::size_t k = 0; k < simd::kPlainRecord; ++k) into[i].sums[k] += part.lines[i].sums[k];
    }
  }
  const auto [lower, upper] = curve_.domain();
  ResidualCells found = empty_;
  found.cells.reserve(all.lines.size() / lines_per_cell_);
  for (std::size_t at = 0; at < all.lines.size(); at += lines_per_cell_) {
    const auto& r = all.lines[at].sums;
    if (r[3] == 0.0) continue;
    ResidualCell cell = ResidualCell::of_moments(0.0, r[3], r[3], r[1], r[2]);
    if (lines_per_cell_ > 1) {
      const auto& w = all.lines[at + 1].sums;
      cell = {0.0, r[3], w[0], r[1], r[2], w[3], w[1], w[2], all.lines[at + 2].sums[0]};
    }
    const double least = found.cells.empty() ? lower : found.cells.back().x;
    cell.x = std::min(upper, std::max(least, (task_.origin + r[0] / cell.weight) / task_.x_scale));
    found.cells.push_back(cell);
  }
  return found;
}

ResidualCells ResidualPass::run() const {
  // Few chunks, as each has all the cells, unless the rows outweigh those.
  constexpr double kRowsPerCell = 512.0;
  constexpr std::size_t kLeastChunks = 8;
  const auto n = static_cast<double>(rows_.size());
  const auto ample = static_cast<std::size_t>(n / (kRowsPerCell * (task_.last + 1.0)));
  const Chunks chunks(rows_.size(), std::clamp(ample, kLeastChunks, Chunks::kMost));
  std::vector<Part> parts(chunks.count());
  parallel_for(chunks.count(), threads_for(0.7 * n), [&](std::size_t c) {
    parts[c] = part_for({-HUGE_VAL, HUGE_VAL});
    rows_.for_each_tile(chunks.begin(c), chunks.end(c),
                        [&](const simd::Tile& tile, std::size_t row) { add(parts[c], tile, row); });
  });
  return total(parts);
}

ResidualCells cells_of_rows(const Curve& curve, const Rows& rows, std::size_t count) {
  ResidualCells found = ResidualPass(curve, rows, EvenCells::over(curve.domain(), count)).run();
  if (!found.is_crowded()) return found;
  std::vector<double> edges = spaced_by_rank(rows, survey(rows), count);
  const double centre = edges[edges.size() / 2];
  const CellIndex index(std::move(edges));
  return ResidualPass(curve, rows, index, centre).run();
}

}  // namespace fastcurve::core
