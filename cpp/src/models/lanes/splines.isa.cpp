// A substitution forward and one back for each series. Lanes never mix.
#include "models/lanes/kernels/gate.hpp"
#include "models/lanes/spline_kernels.hpp"

namespace fastcurve::simd {
namespace {

// The curve's rounding may be this share of the residuals, so that rss keeps as many digits.
constexpr double kMostShareOfResiduals = 1e-9;

/// `Fixed` is the width, or 0 if that is known only at run time.
template <int Fixed>
class SplineSolver {
 public:
  SplineSolver(const SplineDesign& design, Vec* scratch)
      : design_(design), changes_(scratch), coef_(scratch + design.rows) {}

  void fit(const LaneReader& y) {
    project(y);
    solve();
    measure();
  }

  /// Writes lane l, unless it is declined.
  core::Verdict save(int l, double* to) const {
    if (lane(trusted_, l) == 0.0) return core::Verdict::declined;
    const auto* coef = reinterpret_cast<const double*>(coef_) + l;
    for (std::size_t j = 0; j < design_.size; ++j) *to++ = coef[j * kLanes];
    *to++ = lane(level_, l);
    *to++ = lane(rss_, l);
    *to = lane(total_, l);
    return lane(untested_, l) != 0.0 ? core::Verdict::untested : core::Verdict::fitted;
  }

 private:
  int width() const { return Fixed > 0 ? Fixed : design_.width; }

  /// Leaves B^T W (y - level) in coef_. The level is one of y's own values, so that an offset costs
  /// no digits.
  void project(const LaneReader y) {
    const SplineDesign design = design_;
    const int W = width();
    Vec* const coef = coef_;
    Vec* const changes = changes_;
    for (std::size_t j = 0; j < design.size + W - 1; ++j) coef[j] = Vec{};
    const Vec level = y[design.places[0]];
    Vec largest{};
    Vec sum{};
    double weight = 0.0;
    for (std::size_t i = 0; i < design.rows; ++i) {
      y.prefetch(design.places[i]);
      const Vec change = changes[i] = y[design.places[i]] - level;
      const double w = design.roots[i] * design.roots[i];
      const Vec weighted = change * w;
      for (int k = 0; k < W; ++k) coef[design.cells[i] + k] += weighted * design.values[i * W + k];
      largest = max(magnitude(change), largest);
      sum += weighted;
      weight += w;
    }
    level_ = level;
    largest_ = largest;
    mean_ = sum / weight;
    weight_ = weight;
  }

  void solve() {
    const int W = width();
    Vec* const coef = coef_;
    for (std::size_t j = 0; j < design_.size; ++j) {
      const double* row = design_.factor + j * W;
      const Vec value = coef[j];
      for (int k = 1; k < W; ++k) coef[j + k] -= value * row[k];
      coef[j] = value * row[0];
    }
    for (std::size_t j = design_.size; j-- > 0;) {
      const double* row = design_.factor + j * W;
      Vec value = coef[j];
      for (int k = W - 1; k > 0; --k) value -= coef[j + k] * row[k];
      coef[j] = value;
    }
  }

  void measure() {
    const SplineDesign design = design_;
    const int W = width();
    Vec* const changes = changes_;
    const Vec* coef = coef_;
    const Vec mean = mean_;
    Vec rss{};
    Vec total{};
    for (std::size_t i = 0; i < design.rows; ++i) {
      Vec residual = changes[i];
      for (int k = 0; k < W; ++k) residual -= coef[design.cells[i] + k] * design.values[i * W + k];
      const Vec about_mean = (changes[i] - mean) * design.roots[i];
      total += about_mean * about_mean;
      changes[i] = residual *= design.roots[i];
      rss += residual * residual;
    }
    total_ = total;
    rss_ = rss;
    const Vec rounding = largest_ * (design.accuracy / kMostShareOfResiduals);
    trusted_ = flag((is_safe(rss_) & (rss_ > rounding * rounding * weight_)) |
                    ((largest_ == 0.0) & (rss_ == 0.0)));
    untested_ = splat(design.noise == kAnyNoise ? 1.0 : 0.0);
    if (design.noise != kTestedNoise) return;
    const auto row = [changes, roots = design.roots, unit = 1.0 / square_root(rss)](std::size_t i) {
      return GateRow{changes[i] * unit, splat(roots[i])};
    };
    untested_ =
        max(flag(rss < level_ * level_ * weight_ * kBlurredShare),
            may_find_noise<false, true>(design.rows, splat(static_cast<double>(design.rows)), row));
  }

  const SplineDesign& design_;
  Vec* changes_;  // (n): y less the level, and then the weighted residuals
  Vec* coef_;     // (m + W - 1)
  double weight_ = 0.0;
  Vec level_{};
  Vec largest_{};  // of the changes
  Vec mean_{};
  Vec rss_{};
  Vec total_{};
  Vec trusted_{};
  Vec untested_{};
};

void fit_splines(const SplineDesign& design, const Panel& y, std::size_t series, std::size_t first,
                 std::size_t step, core::Verdict* verdicts, double* results, double* scratch) {
  const auto fit_all = [&](auto lanes) {
    for (std::size_t s = 0; s < series; s += kLanes) {
      const int count = series - s < kLanes ? static_cast<int>(series - s) : kLanes;
      lanes.fit({y, s, count});
      for (int l = 0; l < count; ++l) {
        const std::size_t at = first + (s + l) * step;
        verdicts[at] = lanes.save(l, results + at * (design.size + 3));
      }
    }
  };
  Vec* space = static_cast<Vec*>(aligned_for_vectors(scratch));
  design.width == 4 ? fit_all(SplineSolver<4>(design, space))
                    : fit_all(SplineSolver<0>(design, space));
}

}  // namespace

const SplineKernels FASTCURVE_FOR_ISA(spline_kernels) = {fit_splines};

}  // namespace fastcurve::simd
