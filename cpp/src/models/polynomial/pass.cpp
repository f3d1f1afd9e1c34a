#include "models/polynomial/pass.hpp"

#include <cmath>
#include <limits>

#include "curve/newton_basis.hpp"
#include "linalg/qr.hpp"
#include "models/polynomial/tap.hpp"
#include "rows/sums.hpp"

namespace fastcurve::core {
namespace {

// Beyond this ratio of weights, the rounding error in a heavy point's residual would outweigh the
// true residuals of the light ones, so a node's residual counts as zero if it is mere rounding.
constexpr double kSnapWeightRatio = 0x1p40;
constexpr double kSnapTolerance = 0x1p-50;
// A denormal of this size still has 12 digits.
constexpr double kLeastProduct = 0x1p-1034;

/// Whether the kernel's running product would lose its digits on the way to some node's own term.
bool underflows(const PassPlan& plan) {
  const Points& nodes = plan.nodes;
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    double product = std::sqrt(nodes.w[i] * plan.w_scale);
    for (std::size_t k = 0; k < i; ++k) {
      const double scale = plan.basis.scales[k];
      product *= std::abs(nodes.x[i] * scale - nodes.x[k] * scale);
      if (product < kLeastProduct) return true;
    }
  }
  return false;
}

simd::SumsTask make_task(const PassPlan& plan) {
  simd::SumsTask task{};
  task.pilot = {plan.basis.size() - 1, plan.basis.nodes.data(), plan.basis.scales.data(),
                plan.pilot.data()};
  task.y_scale = plan.y_scale;
  task.w_scale = plan.w_scale;
  task.precise = plan.precise;
  task.inside = plan.nodes.x.back();
  if (plan.chebyshev) {
    const auto first_factor = [&, scale = plan.basis.scales[0]](double x) {
      return x * scale - plan.basis.nodes[0] * scale;
    };
    const double lower = first_factor(plan.chebyshev->lower);
    task.t_slope = 2.0 / (first_factor(plan.chebyshev->upper) - lower);
    task.t_offset = -1.0 - lower * task.t_slope;
  }
  const auto [lightest, heaviest] = std::minmax_element(plan.nodes.w.begin(), plan.nodes.w.end());
  if (*heaviest > *lightest * kSnapWeightRatio) task.snap = kSnapTolerance;
  return task;
}

std::size_t count_sums(const PassPlan& plan) {
  const std::size_t terms = plan.basis.size();
  return plan.chebyshev ? 3 * terms : (terms + 1) * (terms + 2) / 2;
}

Sums sum_rows(const Rows& rows, std::size_t begin, std::size_t end, const PassPlan& plan,
              const simd::SumsTask& task, ResidualTap* tap = nullptr) {
  const std::size_t count = count_sums(plan);
  const std::size_t width = plan.basis.size() + simd::kGramBlock;
  const std::size_t scratch =
      plan.chebyshev ? 0
                     : width * (simd::kNewtonTileRows + simd::kMaxLanes * width) + simd::kMaxLanes;
  Eigen::VectorXd work(count + scratch);
  work.head(count).setZero();
  Sums sums(count, task.inside);
  const std::size_t chunk = tap != nullptr ? tap->begin(rows, begin, end) : 0;
  rows.for_each_tile(begin, end, [&](const simd::Tile& tile, std::size_t first_row) {
    if (plan.chebyshev) {
      simd::kernels().chebyshev_sums(tile, task, work.data(), sums.extent);
    } else {
      simd::kernels().newton_sums(tile, task, work.data(), sums.extent, work.data() + count);
    }
    sums.take(work.data());
    if (tap != nullptr) tap->add(chunk, tile, first_row);
  });
  return sums;
}

/// sum w T_i T_j, from the kernel's sums. With m_k = sum w T_k, that entry is
/// (m_{i+j} + m_{j-i}) / 2, and sum(k) is (m_k + m_{k % 2}) / 2.
template <class Matrix, class Sum>
Matrix chebyshev_gram(int terms, const Sum& sum) {
  Matrix gram(terms, terms);
  for (int j = 0; j < terms; ++j) {
    for (int i = 0; i <= j; ++i)
      gram(i, j) = gram(j, i) = sum(i + j) + sum(j - i) - sum((j - i) % 2);
  }
  return gram;
}

double chebyshev_condition(const Sums& sums, int terms) {
  const double scale = unit_scale(sums.values[0].hi);
  const double found = condition(
      chebyshev_gram<Eigen::MatrixXd>(terms, [&](int j) { return sums.values[j].hi * scale; }));
  return std::isnan(found) ? std::numeric_limits<double>::infinity() : found;
}

}  // namespace

std::optional<NormalEquations> run_pass(const Rows& rows, const PassPlan& plan, ResidualTap* tap) {
  if (underflows(plan)) return std::nullopt;
  const simd::SumsTask task = make_task(plan);
  const double nanoseconds_per_row = 0.2 + 0.06 * static_cast<double>(count_sums(plan));
  const Sums sums = sum_chunks(rows, nanoseconds_per_row, [&](std::size_t begin, std::size_t end) {
    return sum_rows(rows, begin, end, plan, task, tap);
  });

  if (!sums.finite()) return std::nullopt;

  // `y_power` is how many factors of r the sum has.
  const auto unscaled = [&, w = rows.weight_exponent() - exponent_of(plan.w_scale),
                         y = -exponent_of(plan.y_scale)](std::size_t index, int y_power) {
    return ldexp(Wide(sums.values[index]), w + y_power * y);
  };
  const int terms = plan.basis.size();
  NormalEquations result{WideMatrix(terms, terms),
                         WideVector(terms),
                         unscaled(sums.values.size() - 1, 2),
                         static_cast<std::int64_t>(sums.extent.count),
                         {sums.extent.lower, sums.extent.upper}};
  const std::size_t targets = sums.values.size() - 1 - terms;
  for (int i = 0; i < terms; ++i) result.T[i] = unscaled(targets + i, 1);
  if (plan.chebyshev) {
    result.chebyshev_condition = chebyshev_condition(sums, terms);
    const Wide radius = 1.0 / (Wide(task.t_slope) * plan.basis.scales[0]);
    const WideMatrix change =
        in_chebyshev(plan.basis, plan.basis.nodes[0] - radius * task.t_offset, radius);
    result.A =
        congruent(chebyshev_gram<WideMatrix>(terms, [&](int j) { return unscaled(j, 0); }), change);
    result.T = product(change.transpose(), result.T);
  } else {
    std::size_t index = 0;
    for (int i = 0; i < terms; ++i) {
      for (int j = 0; j <= i; ++j) result.A(i, j) = result.A(j, i) = unscaled(index++, 0);
    }
  }
  return result;
}

double predict_chebyshev_condition(const Points& sample, const PassPlan& plan) {
  Data data({sample.x.data(), sample.size()}, {sample.y.data(), sample.size()});
  data.weighting = Weighting::weights;
  data.w = {sample.w.data(), sample.size()};
  return chebyshev_condition(sum_rows(Rows(data), 0, sample.size(), plan, make_task(plan)),
                             plan.basis.size());
}

}  // namespace fastcurve::core
