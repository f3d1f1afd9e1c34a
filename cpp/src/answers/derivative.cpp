#include "fastcurve/core/answers.hpp"

namespace fastcurve::core {

Fit derivative(const Fit& fit, int order) {
  const auto map = [order](const std::shared_ptr<const Curve>& curve) {
    return curve->derivative(order);
  };
  if (!fit.has_uncertainty()) return fit.mapped(map);
  // Most callers want only values, so the errors wait until they are asked for.
  const auto uncertainty = [fit, map] { return Uncertainty(fit.mapped(map).uncertainty()); };
  return {map(fit.curve()), fit.statistics(), uncertainty, fit.reweighting()};
}

}  // namespace fastcurve::core
