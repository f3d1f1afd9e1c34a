// What every kind of fit returns: a curve, the statistics of its residuals, and its uncertainty.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fastcurve/core/curve.hpp"
#include "fastcurve/core/data.hpp"
#include "fastcurve/core/noise.hpp"
#include "fastcurve/core/robustness.hpp"

namespace fastcurve::core {

struct Statistics {
  std::int64_t n = 0;         // rows used
  double rss = 0.0;           // weighted residual sum of squares
  double edf = 0.0;           // effective degrees of freedom: the trace of the hat matrix
  double residual_std = 0.0;  // sqrt(rss / (n - edf)) or the robust scale; NaN if undetermined
  double r_squared = 0.0;     // against the weighted mean; 1 for constant y
  Weighting weighting = Weighting::none;

  /// s, the standard deviation of a point of weight 1: known under sigma, else estimated.
  double noise() const { return weighting == Weighting::sigma ? 1.0 : residual_std; }
};

/// The statistics of any curve on this data, in one pass. For a fit whose own sums do not give
/// them.
Statistics measure(const Curve& curve, const Data& data, double edf);

/// A model fills this in for independent, even noise. `fit` then corrects it for the noise found.
struct Uncertainty {
  /// The textbook's variance of the fitted value at x is s^2 times the sum of the squares of these
  /// curves, and that of a derivative the same of their derivatives.
  std::vector<std::shared_ptr<const Curve>> components;
  /// Of the parameters that the kind of fit names, with s included. Either may be empty.
  std::vector<double> standard_errors;
  std::vector<double> covariance;  // square

  /// (parameters, components), given if the components are global: each is the change in the whole
  /// curve under one independent unit error. A row is that parameter's change under each of them,
  /// times any positive number. Without it the curve is taken for a local average of the points.
  std::vector<double> loadings = {};
  /// Given if the curve is a line of its own between each two of these ascending x.
  std::vector<double> stretches = {};
  /// With `stretches`, for each standard error: the stretch whose slope it is about, or twice the x
  /// at whose value it is about.
  std::vector<Interval> places = {};

  NoiseModel noise = {};
};

/// Immutable, and cheap to copy. It keeps no reference to the data, though it may hold a copy of a
/// few thousand rows until its uncertainty is first needed.
class Fit {
 public:
  /// `uncertainty` is called once, when first needed. Without it the fit has no bands.
  Fit(std::shared_ptr<const Curve> curve, const Statistics& statistics,
      std::function<Uncertainty()> uncertainty = nullptr, Reweighting reweighting = {});
  Fit(const Fit&) = default;
  Fit(Fit&&) = default;
  Fit& operator=(const Fit&) = default;
  Fit& operator=(Fit&&) = default;
  virtual ~Fit() = default;

  /// The numbers that this kind of fit names, in the order of their standard errors.
  virtual std::vector<double> parameters() const { return {}; }
  virtual std::vector<std::string> parameter_names() const { return {}; }
  /// What the true curve is known to stay within.
  virtual Interval bounds() const { return {-HUGE_VAL, HUGE_VAL}; }

  const std::shared_ptr<const Curve>& curve() const { return curve_; }
  const Statistics& statistics() const { return statistics_; }
  double operator()(double x) const { return (*curve_)(x); }

  bool has_uncertainty() const { return uncertainty_ != nullptr; }
  /// Throws std::logic_error if there is none.
  const Uncertainty& uncertainty() const;

  const NoiseModel& noise() const { return uncertainty().noise; }
  /// Of a point of weight 1 at each x.
  void noise_std(const double* x, std::size_t n, double* out) const;

  /// Whether the errors allow for the noise already, so that `fit` leaves them as they are.
  bool noise_is_settled() const { return noise_is_settled_; }
  /// This fit with errors that do, or with its own if `uncertainty` is null.
  Fit settled(std::function<Uncertainty()> uncertainty) const;

  using CurveMap = std::function<std::shared_ptr<const Curve>(const std::shared_ptr<const Curve>&)>;
  /// The fit of a linear function of the curve, such as a derivative. It has the same statistics
  /// and noise, and no parameters or bounds.
  Fit mapped(const CurveMap& map) const;

  /// Of the fitted value at each x. NaN if the noise cannot be estimated.
  void standard_error(const double* x, std::size_t n, double* out) const;

  /// The interval within `bounds` that holds the true curve at each x with probability `level`. NaN
  /// if the noise cannot be estimated.
  void confidence_band(const double* x, std::size_t n, double level, double* lower,
                       double* upper) const;

  /// The same for a new point at each x. `spread` holds the points' weights or sigma, as
  /// `weighting` says; a weighted fit needs one or the other.
  void prediction_band(const double* x, std::size_t n, double level, Weighting weighting,
                       const Column& spread, double* lower, double* upper) const;

  /// Student's degrees of freedom for every error of this fit: n - edf for the textbook's noise,
  /// infinite under sigma, and NaN if the noise cannot be estimated.
  double freedom() const;
  /// By how many standard errors an interval of this level reaches to each side.
  double critical_value(double level) const;

  const Reweighting& reweighting() const { return reweighting_; }
  const std::optional<Robustness>& robustness() const { return reweighting_.robustness; }

  /// For each row, whether a robust fit gives it no weight; false for rows that are missing or left
  /// out. A weighted fit needs the rows' weights or sigma. Throws std::logic_error if not robust.
  void find_outliers(const Data& data, bool* is_outlier) const;

 private:
  /// Throws if this fit is weighted and the points that `task` is about are not.
  void require_weighting(Weighting of_points, const char* task) const;

  /// new_point(begin, n, out) writes the standard deviations of those new points.
  void band(const double* x, std::size_t n, double level,
            const std::function<void(std::size_t, std::size_t, double*)>& new_point, double* lower,
            double* upper) const;

  /// That of the residuals, whatever the noise.
  double residual_freedom() const;

  struct Deferred;
  std::shared_ptr<const Curve> curve_;
  Statistics statistics_;
  std::shared_ptr<Deferred> uncertainty_;
  Reweighting reweighting_;
  bool noise_is_settled_ = false;
};

}  // namespace fastcurve::core
