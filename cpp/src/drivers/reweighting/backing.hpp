// Outliers are scattered, and a curve is continuous. So a far row that its neighbours lead up to,
// or agree with, shows a fault of the curve.
#pragma once

#include <cstddef>

namespace fastcurve::core {

/// Bad rows also come in bursts, so a shorter run needs more evidence than its length.
inline constexpr std::size_t kLongerThanBurst = 7;
/// A residual is believed up to this many times what its neighbours show.
inline constexpr double kMostBelieved = 5.0;

/// So many of n rows in a row are not all outliers by chance, if this share of them are.
std::size_t unlikely_run(std::size_t n, double share);

/// Rows in an order in which neighbours are alike.
struct Sequence {
  const double* x;
  const double* y;
  const double* z;       // the weighted residuals
  const double* root_w;  // null for ones
  std::size_t size;
};

/// Whether the residual of row i, which is large for this scale, is the curve's fault.
bool is_backed(const Sequence& rows, std::size_t i, double scale, std::size_t run, double sentinel);

}  // namespace fastcurve::core
