// Makes any weighted least-squares fit robust. docs/robust.md gives the method and its reasons.
#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "fastcurve/core/fit.hpp"

namespace fastcurve::core {

/// How a kind of curve answers to its data, which decides how outliers are told from signal.
enum class Flexibility {
  global,     // one formula everywhere: it can overrule a whole stretch of bad points
  piecewise,  // it can follow any long stretch, but not local detail
  local,      // it should follow whatever neighbouring points agree on
};

using LeastSquares = std::function<Fit(const Data&)>;

/// Calls `least_squares` on reweighted copies of the data. The result is the fit of the last call
/// that returned, with robust statistics. std::invalid_argument from a call means too few rows.
Fit reweight(const Data& data, Flexibility flexibility, const LeastSquares& least_squares);

/// The same for a function that returns a class derived from Fit.
template <class Function>
auto fit_robustly(const Data& data, Flexibility flexibility, const Function& least_squares) {
  std::optional<decltype(least_squares(data))> last;
  Fit robust = reweight(data, flexibility,
                        [&](const Data& rows) -> Fit { return last.emplace(least_squares(rows)); });
  auto& result = *last;  // NOLINT(bugprone-unchecked-optional-access): reweight made a call
  static_cast<Fit&>(result) = std::move(robust);
  return std::move(result);
}

}  // namespace fastcurve::core
