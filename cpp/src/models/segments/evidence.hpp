// What the noise means for the choice of segments.
//
// The finest scales of the data give a first reading, which no signal can fool but which is rough.
// The residuals of the segments so chosen give a sharper one, and the choice is made again.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>

#include "fastcurve/core/options.hpp"
#include "models/segments/units.hpp"

namespace fastcurve::core::segments {

/// Of the residuals at each x in turn, times the roots of their weights.
struct ResidualSums {
  double count = 0.0;
  double squares = 0.0;
  double products = 0.0;  // of neighbours
  double last = 0.0;
  double within = 0.0;         // the RSS among the rows at each x
  double plain_squares = 0.0;  // `squares` before the levels were divided out
  double log_levels = 0.0;

  /// `level` is the variance of the noise there, over its mean.
  void add(double residual, double level) {
    plain_squares += residual * residual;
    if (level != 1.0) {
      residual /= std::sqrt(level);
      log_levels += std::log(level);
    }
    count += 1.0;
    squares += residual * residual;
    products += residual * last;
    last = residual;
  }
};

/// In the table's units.
struct Evidence {
  double variance = 0.0;  // of a point of weight 1
  /// By how many times correlation makes the mean of many points vary more.
  double factor = 1.0;
  /// What the finest scales let variance * factor be. Wander beyond it is signal.
  Interval long_run;
  /// The variance at an x over `variance`; empty if the noise is even.
  std::function<double(double)> level;

  /// Enough to matter.
  bool is_correlated() const;
  /// The RSS that so many more parameters must save.
  double price(std::int64_t rows, double parameters) const;
  /// The Bayesian information criterion: lower is better.
  double score(double rss, std::int64_t rows, double parameters) const;

  /// What the residuals of a fit with so many parameters make of it.
  Evidence revised(const ResidualSums& residuals, std::int64_t rows, double parameters) const;
  /// Whether a choice under the other would have much the same prices.
  bool agrees_with(const Evidence& other) const;
};

/// So many choices settle nearly every case.
inline constexpr int kMostChoices = 6;

/// The first reading. Its variance is 0 if there are too few rows.
Evidence read_evidence(const Rows& rows, const Survey& found, const Units& units, NoiseMode mode);

/// By about how many times these residuals vary more in the long run than independent ones would,
/// if that is several times, and else 1.
double strong_inflation(const ResidualSums& residuals, std::int64_t rows, double parameters);

}  // namespace fastcurve::core::segments
