#include <algorithm>
#include <cmath>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "linalg/scaling.hpp"
#include "models/formula/cells.hpp"

namespace fastcurve::formula {
namespace {

constexpr std::size_t kMostPeaks = 8;
constexpr double kMostSteps = 1 << 21;
// A noise peak is this many times the median power with a chance of 2^-20.
constexpr double kStandsOut = 20.0;

/// The steps of an even grid over the range that resolves the closer spacings. Uneven x
/// can tell frequencies apart well beyond the Nyquist frequency of their mean spacing.
double grid_steps(const std::vector<double>& x) {
  std::vector<double> gaps;
  gaps.reserve(x.size());
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (x[i] > x[i - 1]) gaps.push_back(x[i] - x[i - 1]);
  }
  const double most = std::min(kMostSteps, 64.0 * static_cast<double>(gaps.size()));
  return std::min(std::round((x.back() - x.front()) / value_at_share(std::move(gaps), 0.25)), most);
}

}  // namespace

Spectrum find_cycles(const std::vector<double>& x, const std::vector<double>& y,
                     const std::vector<double>& w) {
  const double range = x.back() - x.front();
  if (!(range > 0.0) || !std::isfinite(range)) return {};
  const double steps = grid_steps(x);
  std::size_t size = 128;
  while (static_cast<double>(size) < 2.0 * steps + 2.0) size *= 2;

  double largest = 0.0;
  for (const double value : y) largest = std::max(largest, std::abs(value - y[0]));
  const double y_scale = core::unit_scale(largest);
  const double per_unit = steps / range;
  double sums[5] = {};  // of w, w t, w t^2, w y and w t y
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double t = (x[i] - x[0]) * per_unit;
    const double value = (y[i] - y[0]) * y_scale;
    const double terms[] = {1.0, t, t * t, value, t * value};
    for (int k = 0; k < 5; ++k) sums[k] += w[i] * terms[k];
  }
  const double slope =
      (sums[0] * sums[4] - sums[1] * sums[3]) / (sums[0] * sums[2] - sums[1] * sums[1]);
  const double level = (sums[3] - slope * sums[1]) / sums[0];
  if (!std::isfinite(level)) return {};

  std::vector<double> grid(size);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double t = (x[i] - x[0]) * per_unit;
    const double value = w[i] * ((y[i] - y[0]) * y_scale - level - slope * t);
    const auto cell = static_cast<std::size_t>(t);
    const double share = t - static_cast<double>(cell);
    grid[cell] += (1.0 - share) * value;
    grid[cell + 1] += share * value;
  }
  std::vector<std::complex<double>> transform(size / 2 + 1);
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  fft.fwd(transform.data(), grid.data(), static_cast<Eigen::Index>(size));
  std::vector<double> power(transform.size());
  for (std::size_t k = 0; k < power.size(); ++k) {
    power[k] =
        transform[k].real() * transform[k].real() + transform[k].imag() * transform[k].imag();
  }

  const double threshold = kStandsOut * value_at_share(power, 0.5);
  const auto strongest = std::max_element(power.begin(), power.end()) - power.begin();
  const auto is_faint = [&](double value) { return value < 0.1 * power[strongest]; };
  const auto lobe = std::find_if(power.begin() + strongest, power.end(), is_faint) - power.begin();
  const double width = static_cast<double>(lobe - strongest) * steps / static_cast<double>(size);
  Spectrum found;
  std::vector<std::pair<double, double>> peaks;  // minus the power, and the cycles
  for (std::size_t k = 1; k + 1 < power.size(); ++k) {
    if (!(power[k] > power[k - 1] && power[k] >= power[k + 1])) continue;
    const double bend = 2.0 * power[k] - power[k - 1] - power[k + 1];
    const double top = static_cast<double>(k) + 0.5 * (power[k + 1] - power[k - 1]) / bend;
    peaks.emplace_back(-power[k], top * steps / static_cast<double>(size));
    // A cut-off or damped wave leaks power that falls with the square of the distance.
    const double distance =
        (top - static_cast<double>(strongest)) * steps / static_cast<double>(size);
    const double leakage = power[strongest] * std::min(1.0, width * width / (distance * distance));
    if (power[k] > threshold + leakage) found.fastest = peaks.back().second;
  }
  if (power.back() > power[power.size() - 2]) peaks.emplace_back(-power.back(), 0.5 * steps - 0.25);
  const std::size_t kept = std::min(kMostPeaks, peaks.size());
  std::partial_sort(peaks.data(), peaks.data() + kept, peaks.data() + peaks.size());
  for (std::size_t k = 0; k < kept; ++k) found.cycles.push_back(peaks[k].second);
  if (kept > 0) found.fastest = std::max(found.fastest, found.cycles.front());
  return found;
}

}  // namespace fastcurve::formula
