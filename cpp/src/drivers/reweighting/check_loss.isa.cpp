#include "drivers/reweighting/check_loss.hpp"

#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

// Only the sign of a far residual matters, and its size would cost a solve its digits.
constexpr double kFarthest = 1e4;

struct WholeVector {
  std::size_t at;
  Vec get(const double* from) const { return load(from + at); }
  void put(double* to, Vec v) const { store(to + at, v); }
  Vec counted(Vec v) const { return v; }
};

struct LastVector {
  std::size_t at;
  std::size_t count;
  Vec get(const double* from) const {
    double padded[kLanes];
    copy_padded(from + at, count, padded, kLanes, from[at]);
    return load(padded);
  }
  void put(double* to, Vec v) const { memcpy(to + at, &v, count * sizeof(double)); }
  Vec counted(Vec v) const { return lane_numbers() < static_cast<double>(count) ? v : Vec{}; }
};

template <class Body>
FASTCURVE_INLINE void for_each_vector(std::size_t at, std::size_t end, const Body& body) {
  for (; at + kLanes <= end; at += kLanes) body(WholeVector{at});
  if (at < end) body(LastVector{at, end - at});
}

FASTCURVE_INLINE Vec within(Vec v, Vec bound) { return min(max(v, -bound), bound); }

template <class Lanes>
FASTCURVE_INLINE Vec row_weight(const Lanes& lanes, const CheckRows& rows, const CheckLoss& loss) {
  if (rows.root_w == nullptr) return splat(1.0);
  const Vec root = lanes.get(rows.root_w) * loss.root_unit;
  return root * root;
}

void scoring_rows(const CheckRows& given, const CheckLoss& settings, double sparsity, double share,
                  bool at_rest, std::size_t begin, std::size_t end) {
  const CheckRows rows = given;
  const CheckLoss loss = settings;
  for_each_vector(begin, end, [&](const auto& lanes) {
    const Vec curve = lanes.get(rows.curve);
    const Vec scale = lanes.get(rows.scale);
    const Vec side = within((lanes.get(rows.y) - curve) / (2.0 * loss.width * scale), splat(0.5));
    const Vec slope = at_rest ? lanes.get(rows.slope) : loss.share - 0.5 + side;
    lanes.put(rows.slope, slope);
    lanes.put(rows.response, curve + share * sparsity * scale * slope);
    lanes.put(rows.weight, row_weight(lanes, rows, loss) * (loss.unit / (sparsity * scale)));
  });
}

// Newton's method on the curve and the slopes together (Chan, Golub and Mulet). A row whose slope
// is not yet at the bound that its residual asks for keeps curvature, so it cannot overshoot far.
void newton_rows(const CheckRows& given, const CheckLoss& settings, double taken, std::size_t begin,
                 std::size_t end) {
  const CheckRows rows = given;
  const CheckLoss loss = settings;
  const double centre = loss.share - 0.5;
  const Vec least = splat(0.5 * loss.damping);
  for_each_vector(begin, end, [&](const auto& lanes) {
    const Vec curve = lanes.get(rows.curve) + taken * lanes.get(rows.move);
    const Vec slope = lanes.get(rows.slope);
    const Vec aim = lanes.get(rows.response);
    lanes.put(rows.curve, curve);
    lanes.put(rows.slope, slope + taken * (aim - slope));

    const Vec scale = lanes.get(rows.scale);
    const Vec corner = loss.width * scale;
    const Vec residual = within(lanes.get(rows.y) - curve, kFarthest * scale);
    const Vec size = max(magnitude(residual), corner);
    const Vec side = within(aim - centre, splat(0.5));
    const Vec bend = size > corner ? max(0.5 - (residual > 0.0 ? side : -side), least) : splat(0.5);
    lanes.put(rows.weight, row_weight(lanes, rows, loss) * (loss.unit * bend / size));
    lanes.put(rows.response, curve + (centre * size + 0.5 * residual) / bend);
  });
}

CheckStep examine(const CheckRows& given, const CheckLoss& settings, std::size_t begin,
                  std::size_t end) {
  const CheckRows rows = given;
  const CheckLoss loss = settings;
  const double centre = loss.share - 0.5;
  const double per_unit = 1.0 / loss.unit;
  Vec derivative[kStepShares] = {};
  Vec gap{};
  for_each_vector(begin, end, [&](const auto& lanes) {
    const Vec w = row_weight(lanes, rows, loss);
    const Vec curve = lanes.get(rows.curve);
    const Vec next = lanes.get(rows.move);
    const Vec move = next - curve;
    Vec aim = lanes.get(rows.weight) * ((lanes.get(rows.response) - next) * per_unit);
    if (rows.root_w != nullptr) aim = w > 0.0 ? aim / w : Vec{};
    lanes.put(rows.move, move);
    lanes.put(rows.response, aim);

    const Vec slope = lanes.get(rows.slope);
    const Vec corner = loss.width * lanes.get(rows.scale);
    const Vec per_corner = 0.5 / corner;
    const Vec residual = lanes.get(rows.y) - curve;
    const Vec counted = lanes.counted(w * per_unit);
    Vec side{};
    for (int k = 0; k < kStepShares; ++k) {
      side = within((residual - kStepShare[k] * move) * per_corner, splat(0.5));
      derivative[k] += counted * move * (slope - centre + kStepShare[k] * (aim - slope) - side);
    }
    gap += counted * corner * magnitude(side) * (1.0 - 2.0 * magnitude(side));
  });
  CheckStep step{};
  for (int k = 0; k < kStepShares; ++k) step.derivative[k] = sum_lanes(derivative[k]);
  step.gap = sum_lanes(gap);
  return step;
}

}  // namespace

const CheckKernels FASTCURVE_FOR_ISA(check_kernels) = {scoring_rows, newton_rows, examine};

}  // namespace fastcurve::simd
