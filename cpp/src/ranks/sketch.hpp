// How x is spread, in a summary of bounded size that merges.
#pragma once

#include <vector>

#include "rows/survey.hpp"

namespace fastcurve::core {

struct Sketch {
  Sketch() = default;
  /// `size` quantiles, of a sample if the rows are many, or every distinct x if they are fewer.
  Sketch(const Rows& rows, const Survey& found, std::size_t size);
  /// Of all the rows of sketches of this size.
  Sketch(const std::vector<const Sketch*>& parts, std::size_t size);

  /// Near spaced_by_rank of the rows, if `count` is within the sketch's size.
  std::vector<double> quantiles(std::size_t count) const;

  std::vector<double> x;     // ascending
  std::vector<double> mass;  // the rows that each stands for
};

}  // namespace fastcurve::core
