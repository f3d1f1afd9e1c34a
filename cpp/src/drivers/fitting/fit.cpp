// One fit of any model.
#include "drivers/reweighting/robust.hpp"
#include "fastcurve/core/model.hpp"

namespace fastcurve::core {

std::shared_ptr<Fit> fit(const Model& model, const Data& data) {
  return model.options().reweights() ? reweight(model, data) : model.least_squares(data);
}

}  // namespace fastcurve::core
