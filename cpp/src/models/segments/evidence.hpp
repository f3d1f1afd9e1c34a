// What the noise means for the choice of segments.
#pragma once

#include <cstdint>
#include <functional>

#include "inference/criterion.hpp"

namespace fastcurve::core::segments {

/// In the table's units.
struct Evidence {
  double variance = 0.0;  // of a point of weight 1
  /// By how many times correlation makes the mean of many points vary more.
  double factor = 1.0;
  /// The variance at an x over `variance`; empty if the noise is even.
  std::function<double(double)> level;

  /// The RSS that one more parameter must save.
  double price(std::int64_t rows) const {
    return variance * factor * std::log(static_cast<double>(rows));
  }
  /// The Bayesian information criterion: lower is better.
  double score(double rss, std::int64_t rows, double parameters) const {
    if (factor == 1.0) return information_criterion(rss, rows, parameters);
    return rss / (variance * factor) + information_criterion(1.0, rows, parameters);
  }
};

}  // namespace fastcurve::core::segments
