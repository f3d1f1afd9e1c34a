#include "models/spline/criterion.hpp"

#include <algorithm>
#include <cmath>

namespace fastcurve::core {
namespace {

// Beside Akaike's 2 for each: the score of a fit strays by chance as the root of its degrees of
// freedom, and the lowest of many scores is taken.
constexpr double kChargePerRoot = 5.0;
// The rows cannot show a swing between them. One of this share of their range costs 1, and the
// cost grows as its square, as under a normal prior.
constexpr double kUsualSwing = 0.1;

}  // namespace

Trial::Trial(const Band& data, std::vector<Equation> penalty, const std::vector<double>& lambda)
    : roughness(penalty.size()), order_(static_cast<int>(data.size() - penalty.size())) {
  for (std::size_t j = 0; j < penalty.size(); ++j) penalty[j].weight *= lambda[j];
  const Band band = data.plus(penalty, 1.0);
  coef = band.solve();
  freedom = band.leverages(penalty);
  rss = data.sum_at(coef);
  edf = order_;
  for (std::size_t j = 0; j < penalty.size(); ++j) {
    freedom[j] = std::max(0.0, 1.0 - freedom[j]);
    edf += freedom[j];
    double miss = -penalty[j].target;
    for (int k = 0; k < data.width(); ++k) miss += penalty[j].a[k] * coef[j + k];
    roughness[j] = penalty[j].weight * miss * miss;
  }
}

Criterion::Criterion(const CellData& data, const SplineBasis& basis, const Scatter& scatter,
                     Interval y)
    : data_(data), basis_(basis), scatter_(scatter), y_(y), level_(basis.size()), line_(level_) {
  std::vector<double> weight(basis.size());
  data.for_each_cell(basis, [&](std::size_t c, std::size_t piece) {
    const double own = data.factors.weight(c * data.factors.width());
    for (std::size_t j = piece; j <= piece + basis.degree; ++j) {
      weight[j] += own;
      level_[j] += own * scatter.level[c];
    }
  });
  for (std::size_t j = 0; j < basis.size(); ++j) {
    level_[j] = weight[j] > 0.0 ? level_[j] / weight[j] : j > 0 ? level_[j - 1] : 1.0;
    line_[j] = data.offset + data.slope * basis.abscissa(j);
  }
}

double Criterion::variance(const Trial& trial) const {
  return scatter_.fitted(trial.rss + data_.rounding,
                         std::max(scatter_.n - trial.edf, kLeastFreedom));
}

double Criterion::operator()(const Trial& trial) const {
  const double n = scatter_.n;
  const double noise = variance(trial);
  double charged = trial.order();
  for (std::size_t j = 0; j < trial.freedom.size(); ++j) {
    charged += trial.freedom[j] * level(j, trial.order());
  }
  double score = n * std::log(noise) + (trial.rss + data_.rounding) / noise + 2 * charged +
                 kChargePerRoot * std::sqrt(charged);
  if (scatter_.least < scatter_.most) {
    // Like Hurvich and Tsai's correction, but finite for a curve through every row.
    const double used = std::min(trial.edf / n, 1.0 - kLeastFreedom / n);
    score += n * (2 * used * used - used - std::log1p(-used));
  }
  return score + std::pow(swing(trial) / kUsualSwing, 2);
}

double Criterion::swing(const Trial& trial) const {
  const int degree = basis_.degree;
  double farthest = 0.0;
  for (std::size_t p = 0; p < basis_.cells(); ++p) {
    BandRow c{};
    double bound = 0.0;  // a piece lies between its coefficients
    for (int j = 0; j <= degree; ++j) {
      c[j] = trial.coef[p + j] + line_[p + j];
      bound = std::max({bound, c[j] - y_.upper, y_.lower - c[j]});
    }
    if (bound <= farthest) continue;
    const BandBlock b = basis_.taylor(p, basis_.knots[p], basis_.knots[p + 1] - basis_.knots[p]);
    for (const double t : {0.25, 0.5, 0.75}) {
      double value = 0.0;
      for (int k = degree; k >= 0; --k) {
        value *= t;
        for (int j = 0; j <= degree; ++j) value += b[j][k] * c[j];
      }
      farthest = std::max({farthest, value - y_.upper, y_.lower - value});
    }
  }
  return y_.lower < y_.upper ? farthest / (y_.upper - y_.lower) : 0.0;
}

}  // namespace fastcurve::core
