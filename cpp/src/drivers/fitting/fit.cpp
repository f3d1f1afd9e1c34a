// One fit of any model.
#include "drivers/reweighting/robust.hpp"
#include "fastcurve/core/model.hpp"
#include "inference/with_noise.hpp"

namespace fastcurve::core {

std::shared_ptr<Fit> fit(const Model& model, const Data& data) {
  if (model.options().reweights()) return reweight(model, data);
  std::shared_ptr<Fit> result = model.least_squares(data);
  if (!result->noise_is_settled()) *result = with_noise(*result, data, model.options().noise);
  return result;
}

}  // namespace fastcurve::core
