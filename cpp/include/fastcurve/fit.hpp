// What every fit can do with Eigen vectors.
#pragma once

#include <utility>

#include "fastcurve/core/answers.hpp"
#include "fastcurve/curve.hpp"

namespace fastcurve {

struct Band {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
};

/// A curve, and all that `CoreFit`, a kind of core::Fit, knows of it. Immutable and cheap to copy.
template <class CoreFit>
class Fit : public CoreFit, public Curve {
 public:
  explicit Fit(CoreFit fit) : CoreFit(std::move(fit)), Curve(CoreFit::curve()) {}

  using Curve::operator();

  /// Of the fitted value at each x. NaN if no degree of freedom is left to estimate the noise.
  Eigen::VectorXd standard_error(const Values& x) const {
    return x.map(
        [&](const double* in, std::size_t n, double* out) { CoreFit::standard_error(in, n, out); });
  }

  /// Holds the true curve at each x with probability `level`.
  Band confidence_band(const Values& x, double level = 0.95) const {
    return band(x, [&](const double* in, std::size_t n, double* lower, double* upper) {
      CoreFit::confidence_band(in, n, level, lower, upper);
    });
  }

  /// Holds a new point at each x with probability `level`. A weighted fit needs the new points'
  /// `Weights` or `Sigma`.
  Band prediction_band(const Values& x, double level = 0.95, const Noise& noise = {}) const {
    return band(x, [&](const double* in, std::size_t n, double* lower, double* upper) {
      CoreFit::prediction_band(in, n, level, noise.weighting(), noise.column(n), lower, upper);
    });
  }

  /// Its confidence band is that of the slope, or of a higher order.
  Fit<core::Fit> derivative(int order = 1) const {
    return Fit<core::Fit>(core::derivative(*this, order));
  }

  /// Two-sided, of each of `parameters` against zero.
  Eigen::VectorXd pvalues() const { return to_eigen(core::pvalues(*this)); }

  /// The x whose prediction band holds each y, a mean of `replicates` readings. A weighted fit
  /// needs the `Weights` or `Sigma` of one reading.
  Band inverse_interval(const Values& y, double level = 0.95, const Noise& noise = {},
                        int replicates = 1) const {
    return band(y, [&](const double* in, std::size_t n, double* lower, double* upper) {
      core::inverse_interval(*this, in, n, level, replicates, noise.weighting(), noise.column(n),
                             domain(), lower, upper);
    });
  }

  /// The x of the maxima, and of the minima, that stand out from the noise.
  Eigen::VectorXd peaks(double level = 0.95) const { return to_eigen(core::peaks(*this, level)); }
  Eigen::VectorXd troughs(double level = 0.95) const {
    return to_eigen(core::troughs(*this, level));
  }

  /// Which points a robust fit gives no weight. Throws std::logic_error for any other fit.
  Eigen::ArrayX<bool> is_outlier(const Values& x, const Values& y, const Noise& noise = {}) const {
    Eigen::ArrayX<bool> flags(x.size());
    CoreFit::find_outliers(to_data(x, y, noise), flags.data());
    return flags;
  }

 private:
  void invert(const double* y, std::size_t n, Interval within, Outside outside,
              double* x) const override {
    core::inverse(*this, y, n, within, outside, x);
  }

  template <class Fill>
  static Band band(const Values& x, const Fill& fill) {
    Band ends{{}, Eigen::VectorXd(x.size())};
    ends.lower = x.map([&](const double* in, std::size_t n, double* lower) {
      fill(in, n, lower, ends.upper.data());
    });
    return ends;
  }
};

}  // namespace fastcurve
