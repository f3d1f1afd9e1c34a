#include "fastcurve/core/residuals.hpp"

#include <array>
#include <cmath>

#include "rows/reduce.hpp"

namespace fastcurve::core {
namespace {

constexpr double kNanosecondsPerResidual = 0.7;
constexpr double kNanosecondsPerError = 4.0;
constexpr std::size_t kErrorsAtOnce = 1024;

void residuals_of_tile(const Curve& curve, const double* x, const double* y, std::size_t n,
                       double* out) {
  curve.evaluate_tile(x, n, out);
  for (std::size_t i = 0; i < n; ++i) out[i] = y[i] - out[i];
}

}  // namespace

void residuals(const Curve& curve, const double* x, const double* y, std::size_t n, double* out) {
  for_each_run(n, kNanosecondsPerResidual, [&](std::size_t begin, std::size_t end) {
    residuals_of_tile(curve, x + begin, y + begin, end - begin, out + begin);
  });
}

std::vector<double> piece_errors(const PiecewisePolynomial& curve, const double* x, const double* y,
                                 std::size_t n) {
  const CellIndex index(curve.pieces().breaks);
  const std::size_t pieces = index.cells();
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    std::vector<double> sums(pieces);
    std::array<double, kErrorsAtOnce> errors;
    std::array<std::uint32_t, kErrorsAtOnce> cells;
    for (std::size_t at = begin; at < end; at += kErrorsAtOnce) {
      poll_interrupt();
      const std::size_t count = std::min(kErrorsAtOnce, end - at);
      residuals_of_tile(curve, x + at, y + at, count, errors.data());
      index.locate(x + at, count, cells.data());
      for (std::size_t i = 0; i < count; ++i) {
        if (!std::isnan(errors[i])) sums[cells[i]] += std::abs(errors[i]);
      }
    }
    return sums;
  };
  const auto add = [](std::vector<double>& total, const std::vector<double>& part) {
    for (std::size_t p = 0; p < total.size(); ++p) total[p] += part[p];
  };
  // The chunks' sums together take no more memory than the points do.
  return reduce(n, kNanosecondsPerError, of_range, add,
                std::clamp<std::size_t>(n / pieces, 1, Chunks::kMost));
}

}  // namespace fastcurve::core
