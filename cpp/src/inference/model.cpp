#include "fastcurve/core/model.hpp"

#include "runtime/errors.hpp"

namespace fastcurve::core {

std::string FitOptions::text_of(double x) const { return x_text ? x_text(x) : to_text(x); }

void check_fit_options(const FitOptions& options) {
  if (!options.quantile) return;
  if (!(*options.quantile > 0.0 && *options.quantile < 1.0)) {
    refuse("quantile must lie strictly between 0 and 1, got ", *options.quantile);
  }
  if (options.robust) {
    refuse("quantile does not combine with robust: a quantile already ignores how far off a ",
           "point is");
  }
}

Outcome Plan::solve(const Data& rows, const Step& step) {
  try {
    return {least_squares(rows, step), {}};
  } catch (const Undetermined& error) {
    return {nullptr, error.what()};
  }
}

}  // namespace fastcurve::core
