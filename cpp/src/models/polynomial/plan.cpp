#include "models/polynomial/plan.hpp"

#include <algorithm>
#include <cmath>

#include "curve/newton_basis.hpp"
#include "rows/reduce.hpp"
#include "runtime/errors.hpp"
#include "simd/cell_kernels.hpp"

namespace fastcurve::core {
namespace {

// Interpolating noise magnifies it. Zero is the better pilot unless the interpolant removes most of
// y.
constexpr double kPilotGain = 4.0;

/// The polynomial through the nodes, by forward substitution.
std::vector<double> interpolant(const PassPlan& plan) {
  const Points& nodes = plan.nodes;
  std::vector<double> coef(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    double rest = nodes.y[i] * plan.y_scale;
    double basis = 1.0;
    for (std::size_t k = 0; k < i; ++k) {
      const double scale = plan.basis.scales[k];
      rest -= coef[k] * basis;
      basis *= nodes.x[i] * scale - nodes.x[k] * scale;
    }
    coef[i] = rest / basis;
  }
  return coef;
}

bool pilot_helps(const Points& candidates, const PassPlan& plan) {
  std::vector<double> values(candidates.size());
  Polynomial(plan.basis, plan.pilot, {})
      .evaluate(candidates.x.data(), values.size(), values.data());
  double before = 0.0;
  double after = 0.0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double w = candidates.w[i] * plan.w_scale;
    const double y = candidates.y[i] * plan.y_scale;
    before += w * y * y;
    after += w * (y - values[i]) * (y - values[i]);
  }
  return kPilotGain * after < before;
}

/// Keeps only the Leja points and the largest |y|.
void thin(Points& points, int degree) {
  if (points.size() == 0) return;
  Points kept = leja_points(points, degree + 1);
  const std::size_t at = largest_y(points);
  kept.push_back(points.x[at], points.y[at], points.w[at]);
  points.clear();
  points.append(kept);
}

}  // namespace

void refuse_range() {
  refuse<Undetermined>(
      "x or the weights span too many orders of magnitude to be fitted in double precision");
}

PassPlan make_plan(const Rows& rows, const Points& candidates, int degree) {
  PassPlan plan;
  plan.nodes = leja_points(candidates, degree + 1);
  plan.basis = newton_basis(plan.nodes.x);
  plan.y_scale = unit_scale(candidates.y[largest_y(candidates)]);
  if (rows.data().weighting != Weighting::none) {
    const auto [lightest, heaviest] = std::minmax_element(plan.nodes.w.begin(), plan.nodes.w.end());
    plan.w_scale = power_of_two(-(exponent_of(*lightest) + exponent_of(*heaviest)) / 2);
  }
  plan.pilot = interpolant(plan);
  if (!pilot_helps(candidates, plan)) std::fill(plan.pilot.begin(), plan.pilot.end(), 0.0);
  return plan;
}

Points outposts(const Rows& rows, Interval known, int degree) {
  const std::size_t n = rows.size();
  const Chunks chunks(n);
  std::vector<Interval> extents((n + Rows::kTileRows - 1) / Rows::kTileRows, known);
  parallel_for(chunks.count(), threads_for(0.2 * static_cast<double>(n)), [&](std::size_t c) {
    rows.for_each_tile(chunks.begin(c), chunks.end(c),
                       [&](const simd::Tile& tile, std::size_t row) {
                         Interval& extent = extents[row / Rows::kTileRows];
                         simd::kernels().cells->widen(tile.x, tile.n, extent.lower, extent.upper);
                       });
  });
  Points found;
  const auto take = [&](const simd::Tile& tile, std::size_t i) {
    const double w = tile.w != nullptr ? tile.w[i] : 1.0;
    if (std::isfinite(tile.x[i]) && std::isfinite(tile.y[i]) && w > 0.0 && w < HUGE_VAL) {
      found.push_back(tile.x[i], tile.y[i], w);
    }
  };
  for (const double side : {-1.0, 1.0}) {
    std::vector<std::pair<double, std::size_t>> furthest;  // side x, and its tile's first row
    for (std::size_t t = 0; t < extents.size(); ++t) {
      const double reach = side > 0.0 ? extents[t].upper : -extents[t].lower;
      if (reach > (side > 0.0 ? known.upper : -known.lower))
        furthest.emplace_back(reach, t * Rows::kTileRows);
    }
    std::sort(furthest.rbegin(), furthest.rend());
    // The first few, and then ever sparser.
    for (std::size_t k = 0; k < furthest.size(); k += 1 + k / (degree + 1)) {
      const double x = side * furthest[k].first;
      const std::size_t row = furthest[k].second;
      rows.for_each_tile(row, std::min(n, row + Rows::kTileRows),
                         [&](const simd::Tile& tile, std::size_t) {
                           const double* at = std::find(tile.x, tile.x + tile.n, x);
                           if (at != tile.x + tile.n)
                             take(tile, static_cast<std::size_t>(at - tile.x));
                         });
    }
  }
  // Sorted rows have their whole tails in the first and the last tile.
  for (std::size_t k = 1; k < std::min(n, Rows::kTileRows); k += 1 + k / 2) {
    for (const std::size_t row : {k, n - 1 - k}) {
      rows.for_each_tile(row, row + 1, [&](const simd::Tile& tile, std::size_t) { take(tile, 0); });
    }
  }
  return found;
}

Points survey(const Rows& rows, int degree) {
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    Points field;
    rows.for_each_tile(begin, end, [&](const simd::Tile& tile, std::size_t row) {
      rows.append_checked(tile, row, field);
      thin(field, degree);
    });
    return field;
  };
  Points finalists = reduce(rows.size(), 4.0 + 0.3 * degree, of_range, &Points::append);
  thin(finalists, degree);
  return finalists;
}

void weigh_by_mass(Points& candidates, const NewtonBasis& basis, const WideMatrix& A,
                   int weight_exponent) {
  // N^T A^-1 N is the sum of the squares of the orthonormal polynomials.
  const WideMatrix orthonormal = invert_upper(cholesky(A)) * ldexp(Wide(1.0), weight_exponent / 2);
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(candidates.size());
  Eigen::ArrayXd values(candidates.size());
  for (int k = 0; k < basis.size(); ++k) {
    Polynomial(basis, to_doubles(orthonormal.col(k)), {})
        .evaluate(candidates.x.data(), candidates.size(), values.data());
    squares += values.square();
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const double mass = 1.0 / squares[i];
    if (std::isfinite(mass) && mass > candidates.w[i]) candidates.w[i] = mass;
  }
}

}  // namespace fastcurve::core
