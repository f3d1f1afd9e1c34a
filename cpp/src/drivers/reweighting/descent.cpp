#include "drivers/reweighting/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rows/reduce.hpp"

namespace fastcurve::core {
namespace {

constexpr int kMostNewtonSteps = 100;
constexpr double kSharpening = 6.0;

const simd::CheckKernels& check_kernels() { return FASTCURVE_WIDEST(simd::check_kernels); }

/// Where the objective, which is convex along the step, is least.
double best_share(const simd::CheckStep& step) {
  for (int k = 1; k < simd::kStepShares; ++k) {
    const double before = step.derivative[k - 1];
    const double after = step.derivative[k];
    if (before < 0.0 && after > 0.0) {
      return simd::kStepShare[k - 1] +
             (simd::kStepShare[k] - simd::kStepShare[k - 1]) * before / (before - after);
    }
  }
  return step.derivative[0] < 0.0 ? 1.0 : 0.0;
}

}  // namespace

Descent::Descent(OrderedRows& rows, Plan& plan, std::shared_ptr<Fit> start,
                 const simd::CheckLoss& loss)
    : rows_(rows),
      plan_(plan),
      fit_(std::move(start)),
      loss_(loss),
      storage_(new double[4 * rows.size()]) {
  const std::size_t n = rows.size();
  double* own = storage_.get();
  state_ = {rows.y(), rows.root_w(), own, own + n, own + 2 * n, own + 3 * n, rows.z(), rows.u()};
  fit_->curve()->evaluate(rows.x(), n, state_.curve);
  std::fill_n(state_.slope, n, 0.0);
}

Data Descent::working() const {
  Data data({rows_.x(), rows_.size()}, {state_.response, rows_.size()});
  data.weighting = Weighting::weights;
  data.w = {state_.weight, rows_.size()};
  return data;
}

void Descent::scoring_rows(bool at_rest) {
  for_each_run(rows_.size(), 2.0, [&](std::size_t begin, std::size_t end) {
    const simd::CheckRows rows = state_;
    const simd::CheckLoss loss = loss_;
    const double sparsity = sparsity_;
    for (std::size_t i = begin; i < end; ++i) {
      const double side = (rows.y[i] - rows.curve[i]) / (loss.width * rows.scale[i]);
      const double slope =
          at_rest ? rows.slope[i] : loss.share - 0.5 + 0.5 * std::max(-1.0, std::min(side, 1.0));
      rows.response[i] = rows.curve[i] + sparsity * rows.scale[i] * slope;
    }
    for (std::size_t i = begin; i < end; ++i)
      rows.weight[i] = loss.unit / (sparsity * rows.scale[i]);
    for (std::size_t i = begin; rows.root_w != nullptr && i < end; ++i)
      rows.weight[i] *= (rows.root_w[i] * loss.root_unit) * (rows.root_w[i] * loss.root_unit);
  });
}

simd::CheckStep Descent::examine() {
  return reduce(
      rows_.size(), 3.0,
      [&](std::size_t begin, std::size_t end) {
        fit_->curve()->evaluate_tile(rows_.x() + begin, end - begin, state_.move + begin);
        return check_kernels().examine(state_, loss_, begin, end);
      },
      [](simd::CheckStep& total, const simd::CheckStep& part) {
        for (int k = 0; k < simd::kStepShares; ++k) total.derivative[k] += part.derivative[k];
        total.gap += part.gap;
      });
}

void Descent::take(double share) {
  for_each_run(rows_.size(), 2.0, [&](std::size_t begin, std::size_t end) {
    check_kernels().newton_rows(state_, loss_, share, begin, end);
  });
}

void Descent::score(double sparsity, double width, bool select) {
  sparsity_ = sparsity;
  loss_.width = width;
  scoring_rows(false);
  fit_ = plan_.least_squares(working(), {fit_.get(), select});
  examine();
  take(1.0);
}

void Descent::descend(double tolerance) {
  double size = 0.0;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const double root = state_.root_w != nullptr ? state_.root_w[i] * loss_.root_unit : 1.0;
    size += root * root * (state_.scale[i] / loss_.unit);
  }
  const double enough = tolerance * size;
  for (int count = 0; count < kMostNewtonSteps; ++count) {
    poll_interrupt();
    Outcome outcome = plan_.solve(working(), {fit_.get(), false});
    if (!outcome.fit) return;
    fit_ = std::move(outcome.fit);
    const simd::CheckStep step = examine();
    const double share = best_share(step);
    const double decrement = share > 0.0 ? -step.derivative[0] : 0.0;
    const bool done = !(step.gap + decrement > enough);
    if (!done && decrement <= step.gap) loss_.width /= kSharpening;
    take(share);
    if (done) return;
  }
}

Data Descent::conclude() {
  scoring_rows(true);
  fit_ = plan_.least_squares(working(), {fit_.get(), false});
  return working();
}

}  // namespace fastcurve::core
