#include "fastcurve/core/cyclic.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "linalg/finite.hpp"
#include "linalg/scaling.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

// Up to here a count of cycles has 26 bits.
constexpr double kMostQuickCycles = 0x1p26;
// Adding and taking off this rounds to a whole number, in a way that every vector unit can.
constexpr double kToWhole = 0x1.8p52;
// Unrolled, these take some 400 MB.
constexpr double kMostUnrolledPieces = 4e6;

using Terms = std::array<double, PiecewisePolynomial::kMostDegree + 1>;

/// Adds the piece that holds at `inside`, in powers of (x - origin) scale.
void add_piece(const Pieces& pieces, double inside, double origin, double scale, double* to) {
  const std::size_t p =
      std::upper_bound(pieces.breaks.begin(), pieces.breaks.end(), inside) - pieces.breaks.begin();
  Terms terms{};
  std::copy_n(pieces.coef.data() + p * (pieces.degree + 1), pieces.degree + 1, terms.begin());
  const double shift = (origin - pieces.origins[p]) * pieces.scale;
  double unit = 1.0;
  for (int k = 0; k <= pieces.degree; ++k, unit *= pieces.scale / scale) {
    for (int j = pieces.degree - 1; j >= k; --j) terms[j] += shift * terms[j + 1];
    to[k] += terms[k] * unit;
  }
}

}  // namespace

Phase::Phase(double start, double period) : start_(start), period_(period) {
  if (!std::isfinite(start) || !std::isnormal(period) || period < 0.0) {
    refuse("a cycle needs a finite start and a positive period, got ", start, " and ", period);
  }
  const int exponent = std::ilogb(period) - 25;
  high_ = std::ldexp(std::trunc(std::ldexp(period, -exponent)), exponent);
  shift_ = std::remainder(start, period);
}

void Phase::operator()(const double* x, std::size_t n, double* out) const {
  const double period = period_;
  const double high = high_;
  const double low = period - high;
  const double per_unit = 1.0 / period;
  const auto wrapped = [period, shift = shift_](double rest) {
    const double phase = rest - shift;
    const double raised = phase + (phase < 0.0 ? period : 0.0);
    return raised < 0.0 ? 0.0 : raised > period ? period : raised;
  };
  for (std::size_t i = 0; i < n; ++i) {
    const double cycles = (x[i] * per_unit + kToWhole) - kToWhole;
    out[i] = wrapped((x[i] - cycles * high) - cycles * low);
  }
  const double reach = std::min(kMostQuickCycles * period, 0x1p1022);
  if (simd::kernels().all_within(x, n, -reach, reach)) return;
  for (std::size_t i = 0; i < n; ++i) {
    if (!(std::abs(x[i]) < reach)) out[i] = wrapped(std::remainder(x[i], period));
  }
}

double Phase::operator()(double x) const {
  double phase = 0.0;
  (*this)(&x, 1, &phase);
  return phase;
}

CyclicCurve::CyclicCurve(const Phase& phase, Part cycle, Part trend, Interval domain)
    : Curve(domain), phase_(phase), cycle_(std::move(cycle)), trend_(std::move(trend)) {
  if (!cycle_) refuse("a cyclic curve needs a cycle");
}

bool CyclicCurve::evaluate_quickly(const double* x, std::size_t n, double* out) const {
  std::array<double, 512> work;
  for (std::size_t at = 0; at < n; at += work.size()) {
    const std::size_t count = std::min(work.size(), n - at);
    phase_(x + at, count, work.data());
    cycle_->evaluate_tile(work.data(), count, out + at);
    if (!trend_) continue;
    trend_->evaluate_tile(x + at, count, work.data());
    for (std::size_t i = 0; i < count; ++i) out[at + i] += work[i];
  }
  return true;  // the parts have dealt with overflow
}

double CyclicCurve::evaluate_without_overflow(double x) const { return (*this)(x); }

std::shared_ptr<const Curve> CyclicCurve::differentiate(int order) const {
  const auto of = [order](const Part& part) {
    return part ? std::static_pointer_cast<const PiecewisePolynomial>(part->derivative(order))
                : nullptr;
  };
  return std::make_shared<CyclicCurve>(phase_, of(cycle_), of(trend_), domain());
}

double CyclicCurve::integrate(double a, double b) const {
  const double period = phase_.period();
  const double from = phase_(a);
  const double to = phase_(b);
  const double wraps = std::round((b / period - a / period) - (to - from) / period);
  return wraps * cycle_->integral(0.0, period) + cycle_->integral(from, to) +
         (trend_ ? trend_->integral(a, b) : 0.0);
}

std::vector<double> CyclicCurve::turning_points(Interval within) const {
  const Pieces& cycle = cycle_->pieces();
  const double period = phase_.period();
  const double cycles = within.upper / period - within.lower / period;
  const double most = kMostUnrolledPieces / static_cast<double>(cycle.origins.size());
  if (!(cycles <= most)) {
    refuse("this curve repeats, and can be searched over at most ", std::floor(most),
           " periods at once; pass a narrower range as within");
  }
  // Each edge of a piece, with its phase where that is known exactly.
  std::vector<std::pair<double, double>> edges{{within.lower, phase_(within.lower)}};
  const auto add = [&](double x, double phase) {
    if (x > within.lower && x < within.upper) edges.emplace_back(x, phase);
  };
  for (int k = 0; k <= cycles + 1.0; ++k) {
    poll_interrupt();
    const double start = within.lower + (k * period - edges[0].second);
    add(start, 0.0);
    for (const double at : cycle.breaks) {
      if (at > 0.0 && at < period) add(start + at, at);
    }
  }
  for (std::size_t i = 0; trend_ && i < trend_->pieces().breaks.size(); ++i) {
    add(trend_->pieces().breaks[i], phase_(trend_->pieces().breaks[i]));
  }
  std::sort(edges.begin(), edges.end());

  Pieces unrolled{
      std::max(cycle.degree, trend_ ? trend_->pieces().degree : 0), {}, {}, {}, cycle.scale};
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto [x, phase] = edges[i];
    const double half = ((i + 1 < edges.size() ? edges[i + 1].first : within.upper) - x) / 2;
    if (half == 0.0 && i + 1 < edges.size()) continue;
    if (!unrolled.origins.empty()) unrolled.breaks.push_back(x);
    unrolled.origins.push_back(x);
    unrolled.coef.resize(unrolled.coef.size() + unrolled.degree + 1);
    double* coef = &unrolled.coef.back() - unrolled.degree;
    const double origin = phase + half > period ? phase - period : phase;
    add_piece(cycle, origin + half, origin, unrolled.scale, coef);
    if (trend_) add_piece(trend_->pieces(), x + half, x, unrolled.scale, coef);
  }
  return PiecewisePolynomial(std::move(unrolled), within).turning_points(within);
}

double CyclicCurve::rounding_error(double x) const {
  return cycle_->rounding_error(0.0) + (trend_ ? trend_->rounding_error(x) : 0.0);
}

}  // namespace fastcurve::core
