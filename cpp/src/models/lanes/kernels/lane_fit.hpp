// Least squares in doubles for a vector of series at a time: normal equations in a Newton basis,
// refined unless the noise dwarfs their rounding. Lanes never mix, so no series affects the bits of
// another.
#pragma once

#include "models/lanes/kernels/gate.hpp"
#include "models/lanes/kernels/sums.hpp"
#include "simd/kernels/precise_residual.hpp"

namespace fastcurve::simd {
namespace {

// Below this share of the sum of squares about zero, rss is nothing but the rounding of y.
constexpr double kRoundingShare = 1e-30;
// A power's coefficient keeps 11 digits, of itself or of its standard error, up to this much
// cancellation. So does a difference of sums.
constexpr double kMostCancellation = 1e5;
// Exact data has coefficients that are only rounding, in any solver. They do no harm while their
// terms magnify that rounding by less than this.
constexpr double kHarmlessMagnification = 1e3;
// One pass keeps 14 digits of the curve if A is this well conditioned.
constexpr double kOnePassCondition = 100.0;

template <int Fixed>
class LaneFit {
 public:
  LaneFit(const Design<Fixed>& design, const LaneReader& x, const LaneReader& y)
      : design_(design), x_(x), y_(y) {}

  /// Returns the flag of the lanes whose results can be trusted.
  FASTCURVE_INLINE Vec solve(const FirstPass<Fixed>& pass) {
    const Vec squares = pass.sums.squares;
    const Vec usable = design_.sound * flag(squares < HUGE_VAL);
    level_ = pass.level;
    for (int k = 0; k < design_.terms(); ++k) b_[k] = Vec{};
    rss_ = Vec{};
    const Step first = step_from(pass.sums);
    take(first, usable);

    const auto quiet = [&] { return usable * flag(rss_ < squares * kLeastResidualShare); };
    const Vec rough = usable * max(flag(design_.condition > kOnePassCondition),
                                   cancels(max(squares, first.gain)) - quiet());
    const Vec unvarying = usable * flag(squares == 0.0);
    Vec polished{};
    Vec blurred{};  // rss is lost in rounding
    Vec flat{};
    if (any(rough + quiet() + unvarying)) {
      if (any(rough)) refine(rough);
      if (const Vec lanes = quiet(); any(lanes)) {
        const Vec gain = refine_precisely(lanes);
        blurred = lanes * cancels(gain);
        polished = lanes - blurred;
      }
      if (any(unvarying)) flat = is_flat();
    }

    const Vec freedom = design_.count - design_.edf;
    rss_ = freedom > 0.0 ? max(rss_, Vec{}) : Vec{};
    noise_ = square_root(rss_ / freedom);
    about_zero_ = squares + level_ * level_ * design_.weight;
    const Vec exact = flag(rss_ < about_zero_ * kRoundingShare);
    Vec trusted = flag(is_safe(squares)) * max(1.0 - blurred, exact);
    if (design_.ridge > 0.0) {
      total_ = squares - pass.sums.T[0] * (pass.sums.T[0] / design_.weight);
      trusted *= flag(total_ * kMostCancellation > squares * square_root(design_.count));
      // The penalty leaves a true rss, however small, on all but a series of zeros.
      trusted = max(trusted, flat) * (1.0 - exact) * flag(is_safe(rss_));
      flat *= flag(level_ == 0.0);
    } else {
      total_ = first.beyond_constant + rss_;
    }
    return usable * max(trusted, flat) * convert_to_powers(polished, exact * flag(freedom > 0.0));
  }

  /// After `solve`, flags those of the flagged lanes whose noise may not be the textbook's.
  /// `rising` gives the flag of `ascending`.
  template <class Rising>
  FASTCURVE_INLINE Vec untested(Vec lanes, const BatchTask& task, const Rising& rising) const {
    if (task.noise != kTestedNoise) return task.noise == kTextbookNoise ? Vec{} : lanes;
    lanes *= flag((design_.count >= kLeastTestedRows) & (rss_ > about_zero_ * kRoundingShare));
    if (!any(lanes)) return lanes;
    const Vec gated =
        lanes * rising() *
        flag((design_.count <= kMostSingleRows) & (rss_ > about_zero_ * kBlurredShare));
    if (!any(gated)) return lanes;
    const bool gaps = any(flag(design_.count < static_cast<double>(design_.rows)));
    const Vec found = task.root.data != nullptr ? gate<true, true>(task)
                      : gaps                    ? gate<true, false>(task)
                                                : gate<false, false>(task);
    return lanes - gated * (1.0 - found);
  }

  /// Writes the flagged lanes among `count`, which are the task's series from `first` on.
  FASTCURVE_INLINE void save(Vec lanes, Vec untested, int count, const BatchOutput& out,
                             std::size_t first) const {
    const int K = design_.terms();
    const Vec constant = b_[0] + level_;
    for (int l = 0; l < kLanes; ++l) {
      if (l >= count || lane(lanes, l) == 0.0) continue;
      const std::size_t at = out.first + (first + l) * out.step;
      for (int k = 0; k < K; ++k) out.coef[at * K + k] = lane(coef_[k], l);
      double* curve = out.curves + at * (K + 2);
      for (int k = 0; k < K; ++k) curve[k] = lane(k == 0 ? constant : b_[k], l);
      curve[K] = lane(rss_, l);
      curve[K + 1] = lane(total_, l);
      out.verdicts[at] = lane(untested, l) != 0.0 ? core::Verdict::untested : core::Verdict::fitted;
    }
  }

 private:
  static constexpr int kRoom = Design<Fixed>::kRoom;

  /// From the present curve to the solution.
  struct Step {
    Vec b[kRoom];
    Vec rss;              // at the solution
    Vec gain;             // in rss and the penalty together
    Vec beyond_constant;  // the part of it from the terms after the constant
  };

  FASTCURVE_INLINE Vec power_coef(const Vec* b, int j) const {
    Vec sum{};
    for (int k = design_.terms() - 1; k >= j; --k) sum += design_.C[j][k] * b[k];
    return sum;
  }

  /// `sums` are those of the present curve's residuals.
  FASTCURVE_INLINE Step step_from(const LaneSums<Fixed>& sums) const {
    const Design<Fixed>& design = design_;
    const int K = design.terms();
    Vec gradient[kRoom];
    Vec pull[kRoom];  // ridge times each power's coefficient
    for (int k = 0; k < K; ++k) gradient[k] = sums.T[k];
    for (int j = 0; design.ridge > 0.0 && j < K; ++j) {
      pull[j] = (power_coef(b_, j) + (j == 0 ? level_ : Vec{})) * design.ridge;
      for (int k = j; k < K; ++k) gradient[k] -= design.C[j][k] * pull[j];
    }
    Step step;
    step.gain = step.beyond_constant = Vec{};
    for (int k = 0; k < K; ++k) step.b[k] = Vec{};
    for (int k = K - 1; k >= 0; --k) {
      Vec z{};
      for (int j = 0; j <= k; ++j) z += design.F[j][k] * gradient[j];
      for (int j = 0; j <= k; ++j) step.b[j] += design.F[j][k] * z;
      if (k > 0) step.beyond_constant += z * z;
      if (k == 0) step.gain = step.beyond_constant + z * z;
    }
    step.rss = sums.squares - step.gain;  // less what the penalty grows by:
    for (int j = 0; design.ridge > 0.0 && j < K; ++j) {
      const Vec change = power_coef(step.b, j);
      step.rss -= change * (pull[j] * 2.0 + change * design.ridge);
    }
    return step;
  }

  FASTCURVE_INLINE void take(const Step& step, Vec lanes) {
    for (int k = 0; k < design_.terms(); ++k) b_[k] += lanes != 0.0 ? step.b[k] : Vec{};
    rss_ = lanes != 0.0 ? step.rss : rss_;
  }

  /// Flags the lanes where rss would be lost in the rounding of a sum of this size.
  FASTCURVE_INLINE Vec cancels(Vec sum) const {
    return 1.0 - flag(sum * design_.magnification <= rss_ * kMostCancellation);
  }

  template <bool Gaps, bool Weighted>
  Vec gate(const BatchTask& task) const {
    const std::size_t* order = task.order;
    // Memory is idle meanwhile, and can bring the next task's series.
    const std::ptrdiff_t ahead = static_cast<std::ptrdiff_t>(task.series) * task.y.series_step;
    const int K = design_.terms();
    const Vec unit = 1.0 / square_root(rss_);
    Vec b[kRoom] = {};
    for (int k = 0; k < K; ++k) b[k] = (k == 0 ? b_[0] + level_ : b_[k]) * unit;
    const auto row = [=, y = y_, table = design_.table](std::size_t at) {
      const std::size_t i = order != nullptr ? order[at] : at;
      const Vec* N = table + i * (Fixed > 0 ? Fixed : K);
      y.prefetch(i, ahead);
      Vec e = y[i] * unit - b[0];
      if constexpr (Weighted) e *= N[0];
      for (int k = 1; k < (Fixed > 0 ? Fixed : K); ++k) e -= b[k] * N[k];
      return GateRow{Gaps ? (N[0] != 0.0 ? e : Vec{}) : e, N[0]};
    };
    return may_find_noise<Gaps, Weighted>(design_.rows, design_.count, row);
  }

  /// Fits the residuals, and corrects the flagged lanes.
  void refine(Vec lanes) {
    const int K = design_.terms();
    const LaneReader y = y_;
    const auto residual = [&](std::size_t i, const Vec* N) {
      Vec r = (y[i] - level_ - b_[0]) * N[0];
      for (int k = 1; k < K; ++k) r -= b_[k] * N[k];
      return r;
    };
    take(step_from(project(design_, residual)), lanes);
  }

  /// The same for residuals that plain arithmetic would blur. Returns the step's gain.
  Vec refine_precisely(Vec lanes) {
    const Design<Fixed>& design = design_;
    const int K = design.terms();
    Vec pilot[kRoom];
    pilot[0] = b_[0] + level_;
    for (int k = 1; k < K; ++k) pilot[k] = b_[k];
    b_[0] = lanes != 0.0 ? pilot[0] - level_ : b_[0];
    const LaneReader x = x_;
    const LaneReader y = y_;
    const LaneSums<Fixed> sums = project(design, [&](std::size_t i, const Vec* N) {
      return precise_residual(x[i], y[i], K - 1, design.nodes, design.scales, pilot) * N[0];
    });
    const Step step = step_from(sums);
    take(step, lanes);
    return step.gain;
  }

  /// Tells a constant from a series whose squares underflow.
  Vec is_flat() const {
    const LaneReader y = y_;
    Vec distances{};
    for (std::size_t i = 0; i < design_.rows; ++i) {
      const Vec distance = magnitude(y[i] - level_);
      distances += design_.table[i * design_.terms()] != 0.0 ? distance : Vec{};
    }
    return flag(distances == 0.0);
  }

  /// Returns the flag of the lanes where that keeps its digits. `polished` flags those where every
  /// digit of b is right, and `exact` data without noise.
  FASTCURVE_INLINE Vec convert_to_powers(Vec polished, Vec exact) {
    const Design<Fixed>& design = design_;
    const int K = design.terms();
    Vec newton[kRoom];
    Vec size{};
    for (int k = 0; k < K; ++k) {
      newton[k] = k == 0 ? b_[0] + level_ : b_[k];
      size += magnitude(b_[k]);
    }
    Vec rounding[kRoom];  // of b, in units of epsilon
    for (int k = 0; k < K; ++k) rounding[k] = polished != 0.0 ? magnitude(b_[k]) : size;
    const Vec farthest = max(-design.lower, design.upper);
    Vec power = splat(1.0);
    Vec kept = splat(1.0);
    for (int j = 0; j < K; ++j) {
      coef_[j] = power_coef(newton, j);
      Vec error{};
      for (int k = j; k < K; ++k) error += magnitude(design.C[j][k]) * rounding[k];
      const Vec yardstick = max(noise_ * design.spread[j], magnitude(coef_[j]));
      const auto harmless = (exact != 0.0) & (design.reach[j] * power < kHarmlessMagnification);
      kept *= flag((error <= yardstick * kMostCancellation) | harmless);
      power *= farthest;
    }
    return kept;
  }

  const Design<Fixed>& design_;
  const LaneReader& x_;
  const LaneReader& y_;
  Vec level_;
  Vec b_[kRoom];  // the curve is level + sum b_k N_k
  Vec coef_[kRoom];
  Vec rss_;
  Vec total_;       // the sum of squares about the mean
  Vec about_zero_;  // and about zero, roughly
  Vec noise_;       // the residual standard deviation
};

}  // namespace
}  // namespace fastcurve::simd
