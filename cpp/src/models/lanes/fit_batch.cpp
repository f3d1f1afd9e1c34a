// Finds an accelerator for a batch, if its model has one. No model needs one.
#include "models/lanes/polynomials.hpp"
#include "models/lanes/splines.hpp"

namespace fastcurve::core {
namespace {

std::unique_ptr<Accelerator> accelerator_for(const Model& model, const SeriesReader& reader) {
  if (model.options().reweights() || reader.size() == 0) return nullptr;
  if (const auto* polynomial = dynamic_cast<const PolynomialModel*>(&model)) {
    return PolynomialLanes::make(*polynomial, reader);
  }
  const auto* spline = dynamic_cast<const SplineModel*>(&model);
  return spline != nullptr ? spline_lanes(*spline, reader) : nullptr;
}

}  // namespace

Batch fit_batch(const Model& model, const Series& series, const Progress& progress) {
  const SeriesReader reader(series);
  return fit_series(model, reader, accelerator_for(model, reader), progress);
}

}  // namespace fastcurve::core
