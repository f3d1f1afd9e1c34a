#include "inference/noise_kernels.hpp"

#include "inference/scatter_kernel.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

/// 1 - exp(-t) for t >= 0, to ten digits however small it is.
FASTCURVE_INLINE Vec forgotten(Vec t) {
  constexpr int kDoublings = 7;
  const Vec s = min(t, splat(32.0)) * (1.0 / (1 << kDoublings));
  Vec q = s * (1.0 - s * (1.0 / 2 - s * (1.0 / 6 - s * (1.0 / 24 - s * (1.0 / 120 - s / 720)))));
  for (int k = 0; k < kDoublings; ++k) q *= 2.0 - q;
  return q;
}

/// How the process passes through a cell, at one rate in each lane.
struct Passage {
  Vec entry;     // the correlation of its first point with the last one before
  Vec through;   // of its last point with its first
  Vec loading;   // of its mean with either
  Vec variance;  // of its mean
  TrackCell of{0.0, 0.0, -1.0};

  FASTCURVE_INLINE void move_to(const TrackCell& cell, Vec rate) {
    if (cell.gap != of.gap) entry = 1.0 - forgotten(rate * cell.gap);
    const bool same = cell.count == of.count && cell.step == of.step;
    of = cell;
    if (same) return;
    through = loading = variance = splat(1.0);
    if (cell.count == 1.0) return;
    const Vec q = max(forgotten(rate * cell.step), splat(1e-100));
    const Vec inner = forgotten(rate * (cell.step * (cell.count - 1.0)));
    const Vec inverse = 1.0 / (q * cell.count);
    through = 1.0 - inner;
    loading = (inner + q - inner * q) * inverse;
    // The exact form cancels where the process hardly moves within the cell.
    variance = inner < 1e-3 ? 1.0 - inner * ((cell.count + 1.0) / (3.0 * cell.count))
                            : (2.0 - q - 2.0 * (1.0 - q) * loading) * inverse;
  }
};

/// Kalman's filter, which is Cholesky's factorisation of a semiseparable matrix.
void climb_ladder(const LadderTask& task, LadderSums& sums) {
  constexpr std::size_t kFactorsPerLog = 32;
  for (int rung = 0; rung < kRungs; rung += kLanes) {
    const Vec rate = load(task.rates + rung);
    Vec explained[kShares] = {};
    Vec state[kShares][kLadderColumns] = {};
    Vec gram[kShares][6] = {};
    Vec product[kShares];
    for (int s = 0; s < kShares; ++s) {
      product[s] = splat(1.0);
      store(sums.log_determinant[s] + rung, Vec{});
    }
    Passage at{};
    for (std::size_t i = 0; i < task.n; ++i) {
      at.move_to(task.cells[i], rate);
      for (int s = 0; s < kShares; ++s) {
        const Vec wander = load(task.wander[s] + rung);
        const Vec known = explained[s] * at.entry * at.entry;
        const Vec pivot = task.white[s] * task.spread[i] +
                          max(wander * at.variance - at.loading * at.loading * known, Vec{});
        const Vec inverse = 1.0 / pivot;
        const Vec overlap = at.loading * (wander - known * at.through);
        explained[s] = known * at.through * at.through + overlap * overlap * inverse;
        product[s] *= pivot;
        Vec news[kLadderColumns];
        for (int j = 0, index = 0; j < kLadderColumns; ++j) {
          const Vec before = state[s][j] * at.entry;
          news[j] = task.columns[i * kLadderColumns + j] - at.loading * before;
          const Vec scaled = news[j] * inverse;
          state[s][j] = before * at.through + overlap * scaled;
          for (int k = 0; k <= j; ++k) gram[s][index++] += scaled * news[k];
        }
      }
      if ((i + 1) % kFactorsPerLog != 0 && i + 1 != task.n) continue;
      for (int s = 0; s < kShares; ++s) {
        for (int l = 0; l < kLanes; ++l)
          sums.log_determinant[s][rung + l] += log(lane(product[s], l));
        product[s] = splat(1.0);
      }
    }
    for (int s = 0; s < kShares; ++s) {
      for (int k = 0; k < 6; ++k) store(sums.gram[k][s] + rung, gram[s][k]);
    }
  }
}

void half_covariance(const TrackCell* cells, std::size_t n, const double* rates,
                     const double* amounts, const double* columns, std::size_t width, double* out,
                     double* scratch) {
  for (int rung = 0; rung < kRungs; rung += kLanes) {
    const Vec rate = load(rates + rung);
    const Vec amount = load(amounts + rung);
    if (sum_lanes(amount) == 0.0) continue;
    for (std::size_t j = 0; j < width; ++j) store(scratch + j * kLanes, Vec{});
    Passage at{};
    for (std::size_t i = 0; i < n; ++i) {
      at.move_to(cells[i], rate);
      const Vec reach = amount * at.loading;
      const Vec own = 0.5 * amount * at.variance;
      for (std::size_t j = 0; j < width; ++j) {
        const double value = columns[i * width + j];
        const Vec before = load(scratch + j * kLanes) * at.entry;
        out[i * width + j] += sum_lanes(reach * before + own * value);
        store(scratch + j * kLanes, before * at.through + at.loading * value);
      }
    }
  }
}

}  // namespace

const NoiseKernels FASTCURVE_FOR_ISA(noise_kernels) = {scatter, climb_ladder, half_covariance};

}  // namespace fastcurve::simd
