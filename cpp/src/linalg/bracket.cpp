// False position with the Anderson-Bjorck correction, which converges superlinearly. If that is
// slow, every other step halves the number of doubles in the bracket, so 64 of those always end it.
#include "linalg/bracket.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace fastcurve::core {
namespace {

constexpr int kStepsBeforeBisecting = 10;
constexpr std::int64_t kSignBit = std::numeric_limits<std::int64_t>::min();

/// Numbers the doubles consecutively.
std::int64_t ordinal(double x) {
  std::int64_t bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  return bits < 0 ? kSignBit - bits : bits;
}

double from_ordinal(std::int64_t number) {
  const std::int64_t bits = number < 0 ? kSignBit - number : number;
  double x = 0.0;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

struct Search {
  std::size_t index;
  double target;
  double older;  // the two ends, on opposite sides of the root
  double newer;
  double older_miss;  // f - target
  double newer_miss;
  double older_weight = 1.0;  // shrinks while that end is kept, which draws the next step to it

  /// Whether there is nothing left to gain.
  bool done() const {
    const double resolution = 0x1p-53 * std::abs(target);
    const std::int64_t a = ordinal(older);
    const std::int64_t b = ordinal(newer);
    return !(std::abs(newer_miss) > resolution) || older_miss == 0.0 || a + 1 == b || b + 1 == a ||
           a == b;
  }

  double best() const { return std::abs(older_miss) < std::abs(newer_miss) ? older : newer; }

  double next(bool bisect) const {
    const std::int64_t low = std::min(ordinal(older), ordinal(newer));
    const std::int64_t high = std::max(ordinal(older), ordinal(newer));
    const double spread = newer_miss - older_weight * older_miss;
    const double x = newer + (older - newer) * (newer_miss / spread);
    const bool usable = !bisect && std::isfinite(x) && std::isfinite(spread);
    return from_ordinal(std::clamp(usable ? ordinal(x) : low / 2 + high / 2, low + 1, high - 1));
  }

  void update(double x, double value) {
    const double miss = value - target;
    if ((miss < 0.0) != (newer_miss < 0.0)) {
      older = newer;
      older_miss = newer_miss;
      older_weight = 1.0;
    } else {
      const double gain = 1.0 - miss / newer_miss;
      older_weight *= gain > 0.0 ? gain : 0.5;
    }
    newer = x;
    newer_miss = miss;
  }
};

}  // namespace

std::vector<double> find_roots(const VectorFunction& f, const std::vector<Bracket>& brackets) {
  std::vector<Search> open;
  open.reserve(brackets.size());
  for (const auto& [a, b, f_a, f_b, target] : brackets) {
    open.push_back({open.size(), target, a, b, f_a - target, f_b - target});
  }
  std::vector<double> roots(open.size());
  std::vector<double> x(open.size());
  std::vector<double> values(open.size());
  for (int step = 0;; ++step) {
    std::size_t left = 0;
    for (const Search& search : open) {
      if (search.done()) {
        roots[search.index] = search.best();
      } else {
        x[left] = search.next(step >= kStepsBeforeBisecting && step % 2 == 0);
        open[left++] = search;
      }
    }
    if (left == 0) return roots;
    open.resize(left);
    f(x.data(), left, values.data());
    for (std::size_t i = 0; i < left; ++i) open[i].update(x[i], values[i]);
  }
}

}  // namespace fastcurve::core
