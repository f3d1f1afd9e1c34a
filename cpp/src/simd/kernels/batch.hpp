// Least squares in doubles for a vector of series at a time: normal equations in a Newton basis,
// refined once unless the noise dwarfs their rounding. Lanes never mix, so no series affects the
// bits of another.
#pragma once

#include "simd/kernels.hpp"
#include "simd/kernels/batch_design.hpp"

namespace fastcurve::simd {
namespace {

// Residuals are rounded by 1e-16 of y. Below this share of the sum of squares, that shows in the
// eleventh digit of rss,
constexpr double kLeastResidualShare = 1e-9;
// and below this share of the sum about zero, rss is nothing but rounding for any solver.
constexpr double kRoundingShare = 1e-30;
// A power's coefficient keeps 11 digits, of itself or of its standard error, up to this much
// cancellation.
constexpr double kMostCancellation = 1e5;
// Exact data has coefficients that are only rounding, in any solver. They do no harm while their
// terms magnify that rounding by less than this.
constexpr double kHarmlessMagnification = 1e3;
// One pass is enough if A is this well conditioned, which keeps 14 digits of the curve,
constexpr double kOnePassCondition = 100.0;
// and rss, as a difference of sums, magnifies a rounding by less than this.
constexpr double kOnePassMagnification = 1e5;

template <int Fixed>
struct LaneFit {
  static constexpr int kRoom = Design<Fixed>::kRoom;

  Vec newton[kRoom];
  Vec coef[kRoom];
  Vec rss;
  Vec total;
  Vec noise;  // the residual standard deviation

  /// Sets T_k = sum N_k r over the rows, for r = value(row), and returns sum r^2.
  template <class Value>
  static FASTCURVE_INLINE Vec project(const Design<Fixed>& design, Vec* T, const Value& value) {
    // With few terms, one set of sums would wait on its own additions.
    constexpr int kWays = Fixed > 0 && Fixed <= 4 ? 2 : 1;
    const int K = design.terms();
    const Vec* table = design.table;
    const std::size_t rows = design.rows;
    Vec sums[kWays][kRoom] = {};
    Vec squares[kWays] = {};
    const auto add = [&](std::size_t i, int way) {
      const Vec r = value(i, table + i * K);
      for (int k = 0; k < K; ++k) sums[way][k] += table[i * K + k] * r;
      squares[way] += r * r;
    };
    for (std::size_t i = 0; i + kWays <= rows; i += kWays) {
      add(i, 0);
      if constexpr (kWays > 1) add(i + 1, 1);
    }
    if (rows % kWays != 0) add(rows - 1, 0);
    for (int k = 0; k < K; ++k) T[k] = kWays > 1 ? sums[0][k] + sums[kWays - 1][k] : sums[0][k];
    return kWays > 1 ? squares[0] + squares[kWays - 1] : squares[0];
  }

  /// Adds F F^T T to b. Returns what the terms after the constant explain, and sets `constant`.
  static FASTCURVE_INLINE Vec advance(const Design<Fixed>& design, const Vec* T, Vec* b,
                                      Vec& constant) {
    Vec explained{};
    for (int k = design.terms() - 1; k >= 0; --k) {
      Vec z{};
      for (int j = 0; j <= k; ++j) z += design.F[j][k] * T[j];
      for (int j = 0; j <= k; ++j) b[j] += design.F[j][k] * z;
      if (k > 0) explained += z * z;
      constant = z * z;
    }
    return explained;
  }

  /// Returns the flag of the lanes whose results can be trusted. `Plain`: every row counts, with
  /// weight one. `centred` is scratch for a Vec per row.
  template <bool Plain>
  Vec solve(const Design<Fixed>& design, const LaneReader y, Vec* centred) {
    const int K = design.terms();
    // Measuring y from one of its own values keeps an offset from costing digits.
    const Vec level = y.pick(design.first_row);
    Vec T[kRoom] = {};
    const Vec squares = project(design, T, [&](std::size_t i, const Vec* N) {
      y.prefetch(i);
      const Vec d = y[i] - level;
      return centred[i] = Plain ? d : N[0] != 0.0 ? d * N[0] : Vec{};
    });
    Vec b[kRoom] = {};
    const bool penalised = design.ridge > 0.0;
    const Vec sum = T[0];
    if (penalised) pull_to_zero(design, b, level, T);
    Vec offset{};
    const Vec explained = advance(design, T, b, offset);
    const Vec finite = flag(squares < HUGE_VAL);
    if (sum_lanes(finite) == 0.0) return Vec{};

    rss = squares - offset - explained;
    const Vec rounding = squares * design.condition * square_root(design.count);
    const Vec rough = finite * flag((design.condition > kOnePassCondition) |
                                    (rounding > rss * kOnePassMagnification));
    if (penalised) {
      refine_penalised<Plain>(design, centred, level, b);
    } else if (sum_lanes(rough * design.sound) > 0.0) {
      refine<Plain>(design, centred, rough, b);
    }
    const Vec freedom = design.count - design.edf;
    rss = freedom > 0.0 ? max(rss, Vec{}) : Vec{};
    noise = square_root(rss / freedom);
    total = penalised ? squares - sum * (sum / design.weight) : explained + rss;

    const Vec lift = level / design.F[0][0];
    const Vec floor = (squares + lift * lift) * kRoundingShare;
    Vec trusted = flag(is_safe(squares) & ((rss > squares * kLeastResidualShare) | (rss < floor)));
    if (penalised) {
      trusted *= flag((rss > floor) &
                      (total * kOnePassMagnification > squares * square_root(design.count)));
    } else if (sum_lanes(flag(squares == 0.0)) > 0.0) {
      trusted = max(trusted, is_flat(design, y, level));
    }

    Vec size{};
    for (int k = 0; k < K; ++k) {
      newton[k] = b[k];
      size += magnitude(newton[k]);
    }
    newton[0] += level;
    const Vec farthest = max(-design.lower, design.upper);
    const auto exact = (rss < floor) & (freedom > 0.0);
    Vec power = splat(1.0);
    for (int j = 0; j < K; ++j) {
      coef[j] = power_coef(design, newton, j);
      const Vec yardstick = max(noise * design.spread[j], magnitude(coef[j]));
      const auto harmless = exact & (design.reach[j] * power < kHarmlessMagnification);
      trusted *= flag((size * design.reach[j] <= yardstick * kMostCancellation) | harmless);
      power *= farthest;
    }
    return trusted * design.sound;
  }

  static FASTCURVE_INLINE Vec power_coef(const Design<Fixed>& design, const Vec* b, int j) {
    Vec sum{};
    for (int k = design.terms() - 1; k >= j; --k) sum += design.C[j][k] * b[k];
    return sum;
  }

  /// Subtracts from T the penalty's gradient at the curve b + level.
  static void pull_to_zero(const Design<Fixed>& design, const Vec* b, Vec level, Vec* T) {
    for (int j = 0; j < design.terms(); ++j) {
      const Vec pull = (power_coef(design, b, j) + (j == 0 ? level : Vec{})) * design.ridge;
      for (int k = j; k < design.terms(); ++k) T[k] -= design.C[j][k] * pull;
    }
  }

  /// `project` for the residuals of b.
  template <bool Plain>
  static FASTCURVE_INLINE Vec project_residuals(const Design<Fixed>& design, const Vec* centred,
                                                const Vec* b, Vec* T) {
    const int K = design.terms();
    return project(design, T, [&](std::size_t i, const Vec* N) {
      Vec r = Plain ? centred[i] - b[0] : centred[i] - b[0] * N[0];
      for (int k = 1; k < K; ++k) r -= b[k] * N[k];
      return r;
    });
  }

  /// `refine` for every lane. The residuals are not orthogonal to the step, so it moves rss in the
  /// first order.
  template <bool Plain>
  void refine_penalised(const Design<Fixed>& design, const Vec* centred, Vec level, Vec* b) {
    const int K = design.terms();
    Vec T[kRoom];
    rss = project_residuals<Plain>(design, centred, b, T);
    Vec gradient[kRoom];
    for (int k = 0; k < K; ++k) gradient[k] = T[k];
    pull_to_zero(design, b, level, gradient);
    Vec step[kRoom] = {};
    Vec offset{};
    advance(design, gradient, step, offset);
    for (int k = 0; k < K; ++k) {
      rss -= step[k] * T[k] * 2.0;
      b[k] += step[k];
    }
  }

  /// Fits the residuals, and corrects b and rss in the lanes that are flagged `rough`.
  template <bool Plain>
  FASTCURVE_INLINE void refine(const Design<Fixed>& design, const Vec* centred, Vec rough, Vec* b) {
    const int K = design.terms();
    Vec T[kRoom];
    const Vec left = project_residuals<Plain>(design, centred, b, T);
    Vec step[kRoom] = {};
    Vec offset{};
    const Vec explained = advance(design, T, step, offset);
    rss = rough != 0.0 ? left - offset - explained : rss;
    for (int k = 0; k < K; ++k) b[k] += rough != 0.0 ? step[k] : Vec{};
  }

  /// Tells a constant from a series whose squares underflow.
  static Vec is_flat(const Design<Fixed>& design, const LaneReader& y, Vec level) {
    Vec flat = splat(1.0);
    for (std::size_t i = 0; i < design.rows; ++i) {
      flat = ((design.table[i * design.terms()] != 0.0) & (y[i] - level != 0.0)) ? Vec{} : flat;
    }
    return flat;
  }

  FASTCURVE_INLINE void save(const Design<Fixed>& design, bool known_noise, int l,
                             const BatchOutput& out, std::size_t at) const {
    const int K = design.terms();
    const double s = known_noise ? 1.0 : lane(noise, l);
    for (int k = 0; k < K; ++k) {
      out.coef[at * K + k] = lane(coef[k], l);
      out.standard_errors[at * K + k] = s * lane(design.spread[k], l);
      out.curves[at * (K + 1) + k] = lane(newton[k], l);
    }
    out.curves[at * (K + 1) + K] = lane(total, l);
    out.rss[at] = lane(rss, l);
  }
};

/// Surveys the series from `first` on. `y` says which rows are missing.
template <int Fixed>
void survey_lanes(Design<Fixed>& design, const BatchTask& task, const Panel& y, std::size_t first,
                  int count, bool omit_nan) {
  double lengths[kLanes];
  design.rows = 1;
  for (int l = 0; l < kLanes; ++l) {
    lengths[l] = task.lengths != nullptr ? task.lengths[first + (l < count ? l : 0)]
                                         : static_cast<double>(task.rows);
    const auto rows = static_cast<std::size_t>(lengths[l]);
    if (rows > design.rows) design.rows = rows;
  }
  const LaneReader x_reader(task.x, first, count);
  const LaneReader y_reader(y, first, count);
  if (task.root.data != nullptr) {
    design.template survey<true>(x_reader, y_reader, {task.root, first, count}, load(lengths),
                                 omit_nan);
  } else {
    design.template survey<false>(x_reader, y_reader, x_reader, load(lengths), omit_nan);
  }
}

template <int Fixed>
void fit_lanes(const BatchTask& task, const BatchOutput& out, Vec* scratch) {
  const int K = Fixed > 0 ? Fixed : task.terms;
  const std::size_t design_size = K * (K + 5) / 2;
  Design<Fixed> shared;
  Design<Fixed> own;
  shared.given_terms = own.given_terms = K;
  shared.ridge = own.ridge = task.ridge;
  own.table = scratch + task.rows;
  shared.table = own.table + task.rows * K;

  bool sharing = task.shared;
  if (sharing) {
    survey_lanes(shared, task, task.x, 0, 1, false);
    shared.complete(task.unit_nodes);
    shared.save(0, out.shared_design);
    sharing = lane(shared.sound, 0) != 0.0;
  }

  LaneFit<Fixed> fit;
  for (std::size_t first = 0; first < task.series; first += kLanes) {
    const int count = task.series - first < kLanes ? static_cast<int>(task.series - first) : kLanes;
    const LaneReader y(task.y, first, count);
    const auto row_of = [&](int l) { return out.first + (first + l) * out.step; };

    Vec done{};
    if (sharing) {
      done = task.root.data == nullptr ? fit.template solve<true>(shared, y, scratch)
                                       : fit.template solve<false>(shared, y, scratch);
      for (int l = 0; l < count; ++l) {
        if (lane(done, l) == 0.0) continue;
        fit.save(shared, task.known_noise, l, out, row_of(l));
        out.n[row_of(l)] = static_cast<std::int64_t>(lane(shared.count, 0));
        out.route[row_of(l)] = kSharedDesign;
      }
      if (sum_lanes(done) == kLanes) continue;
    }

    survey_lanes(own, task, task.y, first, count, task.omit_nan);
    const Vec too_few = own.clean * flag(own.count < (task.ridge > 0.0 ? 1.0 : K));
    Vec trusted{};
    if (sum_lanes(too_few + done) < kLanes) {
      own.complete(task.unit_nodes);
      trusted = fit.template solve<false>(own, y, scratch);
    }
    for (int l = 0; l < count; ++l) {
      if (lane(done, l) != 0.0) continue;
      const std::size_t at = row_of(l);
      out.n[at] = static_cast<std::int64_t>(lane(own.count, l));
      out.route[at] = lane(too_few, l) != 0.0   ? kNoFit
                      : lane(trusted, l) != 0.0 ? kOwnDesign
                                                : kHard;
      if (out.route[at] != kOwnDesign) continue;
      fit.save(own, task.known_noise, l, out, at);
      own.save(l, out.designs + at * design_size);
    }
  }
}

void fit_batch(const BatchTask& task, const BatchOutput& out, double* scratch) {
  const std::size_t excess = reinterpret_cast<std::size_t>(scratch) % sizeof(Vec) / sizeof(double);
  Vec* aligned = reinterpret_cast<Vec*>(scratch + (kLanes - excess));
  switch (task.terms) {
    case 2:
      return fit_lanes<2>(task, out, aligned);
    case 3:
      return fit_lanes<3>(task, out, aligned);
    case 4:
      return fit_lanes<4>(task, out, aligned);
    default:
      return fit_lanes<0>(task, out, aligned);
  }
}

constexpr BatchKernels kBatchKernels{fit_batch};

}  // namespace
}  // namespace fastcurve::simd
