// The trend and the season of a finished fit.
#include "fastcurve/core/cyclic.hpp"
#include "fastcurve/core/shape.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

using SharedCurve = std::shared_ptr<const Curve>;

const CyclicCurve* as_cyclic(const SharedCurve& curve) {
  return dynamic_cast<const CyclicCurve*>(curve.get());
}

void require_season(const Fit& fit) {
  const CyclicCurve* curve = as_cyclic(fit.curve());
  if (curve == nullptr || !curve->trend())
    refuse("only a spline fitted with a season has a trend and a season");
}

SharedCurve zero_on(Interval domain) {
  return std::make_shared<PiecewisePolynomial>(Pieces{0, {}, {domain.lower}, {0.0}, 1.0}, domain);
}

}  // namespace

Fit trend_of(const Fit& fit) {
  require_season(fit);
  return fit.mapped([](const SharedCurve& curve) -> SharedCurve {
    const CyclicCurve* sum = as_cyclic(curve);
    if (sum == nullptr) return curve;
    return sum->trend() ? sum->trend() : zero_on(curve->domain());
  });
}

Fit season_of(const Fit& fit) {
  require_season(fit);
  return fit.mapped([](const SharedCurve& curve) -> SharedCurve {
    const CyclicCurve* sum = as_cyclic(curve);
    if (sum == nullptr) return zero_on(curve->domain());
    return std::make_shared<CyclicCurve>(sum->phase(), sum->cycle(), nullptr, curve->domain());
  });
}

}  // namespace fastcurve::core
