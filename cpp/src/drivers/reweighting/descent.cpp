#include "drivers/reweighting/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "rows/reduce.hpp"

namespace fastcurve::core {
namespace {

constexpr int kMostNewtonSteps = 100;
constexpr double kSharpening = 6.0;
// Times share (1 - share): enough to keep every solve determined.
constexpr double kLeastDamping = 0.04;

const simd::CheckKernels& check_kernels() { return FASTCURVE_WIDEST(simd::check_kernels); }

/// Entry i of one fixed sequence of nearly normal values of variance 1: the sum of four uniform
/// ones, which are the quarters of a hash (SplitMix).
double fixed_normal(std::uint64_t i) {
  std::uint64_t bits = (i + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  bits ^= bits >> 31U;
  int sum = 0;
  for (int k = 0; k < 4; ++k, bits >>= 16U) sum += static_cast<int>(bits & 0xFFFFU);
  return (sum * 0x1p-16 - 2.0) * std::sqrt(3.0);
}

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

Descent::Descent(OrderedRows& rows, const double* y, Plan& plan, std::shared_ptr<Fit> start,
                 const simd::CheckLoss& loss, bool careful)
    : rows_(rows),
      plan_(plan),
      fit_(std::move(start)),
      loss_(loss),
      careful_(careful),
      storage_(new double[4 * rows.size()]) {
  const std::size_t n = rows.size();
  loss_.damping = careful ? 1.0 : kLeastDamping * loss.share * (1.0 - loss.share);
  double* own = storage_.get();
  state_ = {y, rows.root_w(), own, own + n, own + 2 * n, own + 3 * n, rows.z(), rows.u()};
  fit_->curve()->evaluate(rows.x(), n, state_.curve);
}

Data Descent::working() const {
  Data data({rows_.x(), rows_.size()}, {state_.response, rows_.size()});
  data.weighting = Weighting::weights;
  data.w = {state_.weight, rows_.size()};
  return data;
}

void Descent::scoring_rows(double share, bool at_rest) {
  for_each_run(rows_.size(), 2.0, [&](std::size_t begin, std::size_t end) {
    check_kernels().scoring_rows(state_, loss_, sparsity_, share, at_rest, begin, end);
  });
}

// The response's variance goes as s^2. Under the weights 1 / s, a model would take its noisiest
// stretch for detail. Their sum stays, and with it the strength of a penalty.
void Descent::weigh_by_variance() {
  const std::size_t n = rows_.size();
  double before = 0.0;
  double after = 0.0;
  for (std::size_t i = 0; i < n; ++i) {
    before += state_.weight[i];
    after += state_.weight[i] *= state_.scale[0] / state_.scale[i];
  }
  for (std::size_t i = 0; i < n; ++i) state_.weight[i] *= before / after;
}

// Far from the median, psi is constant but for rare spikes, which a model would take for detail on
// no noise. So each run of rows keeps only its mean, about which it gets normal noise as strong.
void Descent::normalise_response() {
  const std::size_t n = rows_.size();
  const double rows_per_spike = 1.0 / std::min(loss_.share, 1.0 - loss_.share);
  const auto run =
      static_cast<std::size_t>(std::min(2.0 * rows_per_spike, 0.125 * static_cast<double>(n)));
  if (run < 2) return;
  double squares = 0.0;
  for (std::size_t i = 0; i < n; ++i) squares += state_.slope[i] * state_.slope[i];
  const double deviation = sparsity_ * std::sqrt(squares / static_cast<double>(n));
  const std::size_t runs = n / run;
  for (std::size_t b = 0; b < runs; ++b) {
    const std::size_t begin = b * n / runs;
    const std::size_t end = (b + 1) * n / runs;
    double weight = 0.0;
    double lost = 0.0;
    for (std::size_t i = begin; i < end; ++i) {
      const double response = state_.curve[i] + deviation * state_.scale[i] * fixed_normal(i);
      weight += state_.weight[i];
      lost += state_.weight[i] * (std::exchange(state_.response[i], response) - response);
    }
    for (std::size_t i = begin; weight > 0.0 && i < end; ++i) state_.response[i] += lost / weight;
  }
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

double Descent::total_scale() const {
  double total = 0.0;
  for_sample(0, rows_.size(), kMostScaleRows, [&](std::size_t i) {
    const double root = rows_.root(i) * loss_.root_unit;
    total += root * root * (state_.scale[i] / loss_.unit);
  });
  return total * std::max(1.0, static_cast<double>(rows_.size()) / kMostScaleRows);
}

// Row by row, so that the loss of a gross value cancels.
double Descent::fall_of_loss() const {
  double total = 0.0;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const double corner = loss_.width * state_.scale[i];
    const double move = state_.move[i];
    const double bound = corner + std::abs(move);
    const double residual = std::max(-bound, std::min(state_.y[i] - state_.curve[i], bound));
    const auto rounded = [corner](double r) {
      return std::abs(r) < corner ? 0.25 * (r * (r / corner) + corner) : 0.5 * std::abs(r);
    };
    const double root = rows_.root(i) * loss_.root_unit;
    const double fall = (loss_.share - 0.5) * move + rounded(residual) - rounded(residual - move);
    total += root * root * (fall / loss_.unit);
  }
  return total;
}

void Descent::score(double sparsity, double width, Flexibility flexibility) {
  sparsity_ = sparsity;
  loss_.width = width;
  scoring_rows(1.0, false);
  if (flexibility == Flexibility::local) {
    weigh_by_variance();
    normalise_response();
  }
  fit_ = plan_.least_squares(working(), {fit_.get(), flexibility != Flexibility::global});
  examine();
  take(1.0);
}

bool Descent::descend(double tolerance) {
  const double enough = tolerance * total_scale();
  if (careful_) return descend_carefully(enough);
  for (int count = 0; count < kMostNewtonSteps; ++count) {
    poll_interrupt();
    Outcome outcome = plan_.solve(working(), {fit_.get(), false});
    if (!outcome.fit) break;
    fit_ = std::move(outcome.fit);
    const simd::CheckStep step = examine();
    const double share = best_share(step);
    const double decrement = share > 0.0 ? -step.derivative[0] : 0.0;
    const bool done = !(step.gap + decrement > enough);
    if (!done && decrement <= step.gap) loss_.width /= kSharpening;
    take(share);
    if (done) return true;
  }
  return false;
}

// Levenberg and Marquardt's way. At full damping no solve can raise the loss.
bool Descent::descend_carefully(double enough) {
  for (int count = 0; count < 3 * kMostNewtonSteps; ++count) {
    poll_interrupt();
    Outcome outcome = plan_.solve(working(), {fit_.get(), false});
    if (!outcome.fit) break;
    std::swap(fit_, outcome.fit);
    const double gap = examine().gap;
    const double fall = fall_of_loss();
    const bool falls = fall > 0.0;
    if (!falls) fit_ = std::move(outcome.fit);
    const bool rests =
        falls ? fall < 0.1 * loss_.damping * std::max(gap, enough) : loss_.damping == 1.0;
    const bool done = rests && !(gap > enough);
    if (rests && !done) loss_.width /= kSharpening;
    loss_.damping = std::clamp(loss_.damping * (falls ? 0.5 : 8.0), kLeastDamping / 4, 1.0);
    if (loss_.damping == 1.0) std::fill_n(state_.response, rows_.size(), loss_.share - 0.5);
    take(falls ? 1.0 : 0.0);
    if (done) return true;
  }
  return false;
}

bool Descent::conclude(double share) {
  scoring_rows(share, true);
  fit_ = plan_.least_squares(working(), {fit_.get(), false});
  double moved = 0.0;
  double count = 0.0;
  fit_->curve()->evaluate(rows_.x(), rows_.size(), state_.move);
  for_sample(0, rows_.size(), kMostScaleRows, [&](std::size_t i) {
    moved += std::abs(state_.move[i] - state_.curve[i]) / state_.scale[i];
    count += 1.0;
  });
  return moved < 1e-3 * count;
}

}  // namespace fastcurve::core
