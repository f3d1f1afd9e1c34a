#include "models/spline/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace fastcurve::core {
namespace {

// Lack of fit counts at this many standard errors, and only if it adds this share to the noise.
constexpr double kSignificance = 4.0;
constexpr double kLeastExcess = 0.25;

/// The mean square that free polynomials in the cells gain on the spline, over that which they
/// leave, and the standard error of that ratio under pure noise.
struct LackOfFit {
  double ratio;
  double error;
};

std::optional<LackOfFit> lack_of_fit(const CellData& data, const SplineProblem& problem) {
  const auto rank = static_cast<double>(data.factors.rank());
  const double extra = rank - static_cast<double>(problem.data().rank());
  const double rest = data.n - rank;
  const double gain = problem.data().leftover - data.factors.leftover;
  if (extra < 1.0 || rest < 1.0 || !(gain > 0.0)) return std::nullopt;
  return LackOfFit{gain / extra / (data.factors.leftover / rest), std::sqrt(2 / extra + 2 / rest)};
}

}  // namespace

bool misses_detail(const CellData& data, const SplineProblem& problem) {
  const std::optional<LackOfFit> lack = lack_of_fit(data, problem);
  return lack && lack->ratio >
                     data.unevenness * (1.0 + std::max(kLeastExcess, kSignificance * lack->error));
}

// Weights that misjudge the noise show as lack of fit; right ones are then charged nothing.
CrossValidation::CrossValidation(const CellData& data, const SplineProblem& problem) : data_(data) {
  const std::optional<LackOfFit> lack = lack_of_fit(data, problem);
  cost_ = lack ? std::min(std::max(1.0, lack->ratio), data.unevenness) : 1.0;
}

double CrossValidation::operator()(double rss, double edf) const {
  const double n = data_.n;
  return edf < n ? n * (std::log(rss + data_.rounding) - 2 * cost_ * std::log1p(-edf / n))
                 : HUGE_VAL;
}

}  // namespace fastcurve::core
