// What the noise means for the choice of segments.
//
// The finest scales of the data give a first reading, which no signal can fool but which is rough.
// The residuals of the segments so chosen give a sharper one, and the choice is made again.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

#include "fastcurve/core/options.hpp"
#include "models/segments/units.hpp"

namespace fastcurve::core::segments {

/// Of the residuals at each x in turn, times the roots of their weights.
struct ResidualSums {
  /// For so many residuals.
  explicit ResidualSums(std::size_t size);

  /// `level` is the variance of the noise there, over its mean.
  void add(double residual, double level) {
    if (level != 1.0) {
      level_excess += residual * residual * (1.0 - 1.0 / level);
      log_levels += std::log(level);
      levels_above_one += level - 1.0;
      residual /= std::sqrt(level);
    }
    squares += residual * residual;
    products += residual * last;
    last = residual;
    if (++added != stretch) return;
    stretch_squares = {std::min(stretch_squares.lower, squares - before),
                       std::max(stretch_squares.upper, squares - before)};
    before = squares;
    added = 0;
  }

  double count;
  double squares = 0.0;
  double products = 0.0;  // of neighbours
  double last = 0.0;
  double within = 0.0;  // the RSS among the rows at each x

  double level_excess = 0.0;  // what `squares` would gain if the levels were not divided out
  double log_levels = 0.0;
  double levels_above_one = 0.0;

  std::size_t stretch;                      // the length of a few equal stretches
  Interval stretch_squares{HUGE_VAL, 0.0};  // the least and the most in one
  std::size_t added = 0;                    // to the present one
  double before = 0.0;                      // `squares` at its start
};

/// Whether they leave no doubt that prices for independent noise, or for even noise, are about
/// right.
bool looks_independent(const ResidualSums& residuals, std::int64_t rows, double parameters);
bool looks_even(const ResidualSums& residuals);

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
  bool is_plain() const { return !is_correlated() && !level; }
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
