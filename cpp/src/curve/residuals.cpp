#include "fastcurve/core/residuals.hpp"

#include <array>
#include <cmath>

#include "runtime/parallel.hpp"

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
  // The chunks' sums together take no more memory than the points do.
  const Chunks chunks(n, std::clamp<std::size_t>(n / pieces, 1, Chunks::kMost));
  std::vector<double> sums(std::max<std::size_t>(chunks.count(), 1) * pieces);
  parallel_for(chunks.count(), threads_for(kNanosecondsPerError * n), [&](std::size_t chunk) {
    std::vector<double> own(pieces);  // apart from the other threads' cache lines
    std::array<double, kErrorsAtOnce> errors;
    std::array<std::uint32_t, kErrorsAtOnce> cells;
    for (std::size_t at = chunks.begin(chunk); at < chunks.end(chunk); at += kErrorsAtOnce) {
      poll_interrupt();
      const std::size_t count = std::min(kErrorsAtOnce, chunks.end(chunk) - at);
      residuals_of_tile(curve, x + at, y + at, count, errors.data());
      index.locate(x + at, count, cells.data());
      for (std::size_t i = 0; i < count; ++i) {
        if (!std::isnan(errors[i])) own[cells[i]] += std::abs(errors[i]);
      }
    }
    std::copy(own.begin(), own.end(), sums.data() + chunk * pieces);
  });
  for (std::size_t at = pieces; at < sums.size(); ++at) sums[at % pieces] += sums[at];
  sums.resize(pieces);
  return sums;
}

}  // namespace fastcurve::core
