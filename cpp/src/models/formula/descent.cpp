#include "models/formula/descent.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/finite.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::formula {
namespace {

// Products of columns lose as many digits as the least squared pivot has zeros.
constexpr double kRoughPivot = 1e-11;
constexpr double kFullPivot = 1e-5;

// Steps in standard errors, as in Bates and Watts' relative offset.
constexpr double kRoughOffset = 0.02;
constexpr double kSmallOffset = 1e-3;
// Relative steps. The last is taken unseen, so the errors belong to a point that far off.
constexpr double kLastStep = 3e-8;
constexpr double kRemainingSteps = 1e-9;

constexpr int kMostFullSteps = 2000;
// Where steps are costly, a descent gives up sooner.
constexpr int kLeastSteps = 200;
constexpr double kMostWork = 1e9;

}  // namespace

Gain Descent::solve(const Point& point, int count, const double* damping, Numbers& step) {
  const Triangle& t = point.t;
  if (t.residual() == 0.0) {
    std::fill_n(step.begin(), count, 0.0);
    return {0.0, 1.0};
  }
  Numbers lower;
  Numbers upper;
  const bool is_bounded = problem_.is_bounded;
  for (int k = 0; is_bounded && k < count; ++k) {
    const int j = problem_.order[k];
    const double unit = t.norm[k] / t.residual();
    lower[k] = unit > 0.0 ? (problem_.lower[j] - point.values[j]) * unit : 0.0;
    upper[k] = unit > 0.0 ? (problem_.upper[j] - point.values[j]) * unit : 0.0;
  }
  const Gain gain = solver_.solve(t, count, damping, is_bounded ? lower.data() : nullptr,
                                  is_bounded ? upper.data() : nullptr, step.data());
  for (int k = 0; k < count; ++k) {
    if (step[k] == 0.0) continue;
    // A little beyond a bound, so that `move` lands on it exactly.
    if (is_bounded && (step[k] == lower[k] || step[k] == upper[k])) step[k] *= 1.0 + 1e-12;
    step[k] *= t.residual() / t.norm[k];
  }
  return gain;
}

void Descent::move(const Numbers& from, const Numbers& step, int count, Numbers& to) const {
  if (&to != &from) std::copy_n(from.begin(), problem_.formula.names().size(), to.begin());
  for (int k = 0; k < count; ++k) {
    const int j = problem_.order[k];
    to[j] = std::clamp(from[j] + step[k], problem_.lower[j], problem_.upper[j]);
  }
}

bool Descent::linearise(Point& point, int count) {
  point.misfit = HUGE_VAL;
  for (const int j : problem_.order) {
    if (!std::isfinite(point.values[j])) return false;
  }
  const double per_point =
      problem_.compiled().gradient.nanoseconds_per_point() + 0.1 * count * count;
  work_ += per_point * static_cast<double>(sample_->n) + count * count * count;
  if (!jacobian_.reduce(*sample_, point.values.data(), count, least_pivot_, point.t)) return false;
  point.linear = solve(point, problem_.linear_count, nullptr, point.linear_step);
  point.misfit = point.t.residual() * std::sqrt(point.linear.left);
  return true;
}

/// With the linear parameters solved for first, whatever they were.
bool Descent::linearise_afresh(Point& point, int count) {
  const int linear = problem_.linear_count;
  for (int k = 0; k < linear; ++k) {
    const int j = problem_.order[k];
    point.values[j] = std::clamp(0.0, problem_.lower[j], problem_.upper[j]);
  }
  if (!linearise(point, linear)) return false;
  if (count == linear && point.linear.left > 1e-9) return true;
  move(point.values, point.linear_step, linear, point.values);
  return linearise(point, count);
}

/// The nonlinear columns hold the linear parameters, and so must be taken near their solution.
bool Descent::is_stale(const Point& point) const {
  for (int k = 0; k < problem_.linear_count; ++k) {
    const double change = std::abs(point.linear_step[k]);
    if (change > 0.25 * std::abs(point.values[problem_.order[k]]) &&
        !problem_.is_offset(problem_.order[k])) {
      return true;
    }
  }
  return point.linear.left < 1e-6;
}

void Descent::project(const Sample& sample, Candidate& candidate) {
  sample_ = &sample;
  least_pivot_ = kRoughPivot;
  trial_.values = candidate.values;
  if (linearise_afresh(trial_, problem_.linear_count)) {
    move(trial_.values, trial_.linear_step, problem_.linear_count, candidate.values);
  }
  candidate.misfit = trial_.misfit;
}

/// Linearises at here + step. Returns whether that is finite.
bool Descent::try_step(const Numbers& step) {
  const int count = problem_.free_count();
  move(here_.values, step, count, trial_.values);
  const bool is_finite = linearise(trial_, count);
  if (problem_.linear_count == 0) return is_finite;
  if (!is_finite || trial_.t.residual() > 100.0 * sample_->y_norm) {
    return linearise_afresh(trial_, count);
  }
  if (!is_stale(trial_) || (trial_.misfit > here_.misfit && trial_.linear.left > 1e-6)) return true;
  move(trial_.values, trial_.linear_step, problem_.linear_count, trial_.values);
  return linearise(trial_, count);
}

/// How far the residuals move when the parameters and y are rounded.
double Descent::rounding() const {
  double total = sample_->y_norm;
  for (int k = 0; k < problem_.free_count(); ++k) {
    total += std::abs(here_.values[problem_.order[k]]) * here_.t.norm[k];
  }
  return core::kEpsilon * total;
}

/// The largest change of a parameter, over its value or at least its standard error.
double Descent::relative_size(const Numbers& step) const {
  const double noise = here_.misfit / std::sqrt(static_cast<double>(sample_->n));
  double largest = 0.0;
  for (int k = 0; k < problem_.free_count(); ++k) {
    if (step[k] == 0.0) continue;
    const double pivot = here_.t.norm[k] * std::abs(here_.t(k, k));
    const double size = std::max(std::abs(here_.values[problem_.order[k]]), noise / pivot);
    largest = std::max(largest, std::abs(step[k]) / size);
  }
  return largest;
}

/// Returns the damping under which a step is hardly shorter than with none (Fletcher's cut-off).
double Descent::update_scales() {
  const Triangle& t = here_.t;
  double least = 1.0;
  for (int k = problem_.linear_count; k < problem_.free_count(); ++k) {
    double squares = 0.0;
    for (int i = problem_.linear_count; i <= k; ++i) squares += t(i, k) * t(i, k);
    scales_[k] = std::max(0.5 * scales_[k], t.norm[k] * std::sqrt(squares));
    if (std::abs(t(k, k)) > kDependent) {
      least = std::min(least, std::abs(t(k, k)) * t.norm[k] / scales_[k]);
    }
  }
  return std::max(least * least, 1e-16);
}

bool Descent::minimise(const Sample& sample, Precision precision, Candidate& candidate) {
  const int count = problem_.free_count();
  const bool is_rough = precision == Precision::rough;
  const auto n = static_cast<double>(sample.n);
  sample_ = &sample;
  least_pivot_ = is_rough ? kRoughPivot : kFullPivot;
  Numbers step;
  std::fill_n(step.begin(), count, 0.0);
  std::fill_n(scales_.begin(), count, 0.0);
  here_.values = candidate.values;
  here_.misfit = candidate.misfit = HUGE_VAL;
  if (!try_step(step)) return false;
  std::swap(here_, trial_);

  const auto finish = [&](const Numbers& last, int moved, double left) {
    move(here_.values, last, moved, candidate.values);
    const bool is_finite = core::all_finite(candidate.values.data(), problem_.count);
    candidate.misfit = is_finite ? here_.t.residual() * std::sqrt(left) : HUGE_VAL;
    return is_finite;
  };
  const auto stop_here = [&] {
    return finish(here_.linear_step, problem_.linear_count, here_.linear.left);
  };

  const double work_before = work_;
  double damping = 0.0;
  double earlier_reach = 0.0;
  double milestone = here_.misfit;
  const int most = is_rough ? 20 + 10 * (count - problem_.linear_count) : kMostFullSteps;
  for (int iteration = 1; iteration <= most; ++iteration) {
    if (iteration % 16 == 0 || sample.n > 1000) core::poll_interrupt();
    if (iteration > kLeastSteps && work_ > work_before + kMostWork) break;
    const Gain whole = solve(here_, count, nullptr, step);
    const double residual = here_.t.residual();
    const double reach = residual * std::sqrt(whole.removed);  // of the step, in y
    const double floor = rounding();
    const double offset_squared = n * whole.removed;
    if (is_rough && n * (whole.removed - here_.linear.removed) < kRoughOffset * kRoughOffset) {
      return stop_here();
    }
    if (!is_rough && (offset_squared < kSmallOffset * kSmallOffset || reach <= floor)) {
      const double size = relative_size(step);
      const double rate = earlier_reach > 0.0 ? reach / earlier_reach : 0.5;
      if (size <= kLastStep && (size * rate <= kRemainingSteps * (1.0 - rate) || reach <= floor)) {
        return finish(step, count, whole.left);
      }
      if (reach <= 0.1 * floor) return stop_here();
    }
    earlier_reach = reach;

    // Gains below this are lost in rounding, and then a step is good if the next is shorter.
    const double blur = 4.0 * floor / residual;
    const double cut_off = update_scales();
    for (double growth = 4.0;; growth *= 2.0) {
      Gain gain = whole;
      if (damping > 0.0) {
        Numbers weights;
        for (int k = 0; k < count; ++k) {
          const double norm = here_.t.norm[k];
          weights[k] = norm > 0.0 ? std::min(std::sqrt(damping) * scales_[k] / norm, 1e100) : 0.0;
        }
        gain = solve(here_, count, weights.data(), step);
      }
      const double promised = gain.removed - here_.linear.removed;
      const bool is_blurred = !(promised > blur);
      double quality = -1.0;
      if (try_step(step)) {
        const double ratio = trial_.misfit / residual;
        const double achieved = here_.linear.left - ratio * ratio;
        if (!is_blurred) {
          quality = achieved / promised;
        } else if (achieved > -blur) {
          const double next = std::sqrt(solve(trial_, count, nullptr, step).removed);
          quality = next * trial_.t.residual() < 0.99 * reach ? 0.5 : -1.0;
        }
      }
      if (quality > 1e-4) {
        if (quality > 0.75) damping = damping > 0.25 * cut_off ? 0.25 * damping : 0.0;
        if (quality < 0.25) damping = std::max(2.0 * damping, 0.5 * cut_off);
        break;
      }
      if ((is_blurred && (growth > 4.0 || reach < 8.0 * floor)) || growth > 1e6) return stop_here();
      damping = std::max(growth * damping, cut_off);
    }
    std::swap(here_, trial_);

    // On a valley floor that runs to infinity, stop once the data cannot tell one end from the
    // other.
    if (iteration % 100 == 0) {
      if (n * (milestone / here_.misfit - 1.0) < kSmallOffset * kSmallOffset) return stop_here();
      milestone = here_.misfit;
    }
  }
  stop_here();
  return false;
}

}  // namespace fastcurve::formula
