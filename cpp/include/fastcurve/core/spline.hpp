// Regression and smoothing splines.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "fastcurve/core/model.hpp"
#include "fastcurve/core/shape.hpp"

namespace fastcurve::core {

inline constexpr int kMostKnots = 100000;

/// The penalty integral of lambda(x) (the derivative of this order)^2, as an automatic fit chooses.
struct LocalPenalty {
  int order = 2;
  /// Take differences of the coefficients instead, as if the knots were evenly spaced.
  bool by_rank = false;
  std::vector<double> x;            // ascending
  std::vector<double> log2_lambda;  // at each x; straight between them, and level beyond
};

/// A number, the factor on the integral of f''^2 (f'^2 at degree 1), unless it has a `local`
/// penalty. That then takes its place, and the number is what REML makes of the plain penalty.
struct Smoothing {
  Smoothing(double number = 0.0) : value(number) {}  // NOLINT(google-explicit-constructor)
  /// Rounded; infinite or zero beyond a double's range.
  operator double() const { return std::ldexp(value, exponent); }  // NOLINT

  double value;
  int exponent = 0;
  std::shared_ptr<const LocalPenalty> local;
};

struct SplineOptions : FitOptions, ShapeOptions {
  int degree = 3;  // 1 to 5

  /// At most one of these: knots in any order, or how many to put inside, near quantiles of x.
  /// With neither, there are as many as the data's detail needs.
  std::optional<std::vector<double>> knots;
  std::optional<int> knot_count;

  /// At most one of these: the smoothing, or the degrees of freedom wanted. With neither, the
  /// data chooses.
  std::optional<Smoothing> smoothing;
  std::optional<double> edf;
};

/// Throws for options that no data would make valid.
void check_spline_options(const SplineOptions& options);

/// Its curve is a PiecewisePolynomial that continues straight beyond the data, or else a
/// CyclicCurve. Knots and coefficients then span one period, or are those of the trend under a
/// season.
class SplineFit : public Fit {
 public:
  SplineFit(Fit fit, std::vector<double> knots, std::vector<double> coef, Smoothing smoothing,
            Interval bounds = ShapeOptions().bounds);

  int degree() const { return static_cast<int>(coef_.size() + 1 - knots_.size()); }
  /// Ascending, with the ends of the data.
  const std::vector<double>& knots() const { return knots_; }
  /// Of the B-splines on `knots` with each end repeated `degree` more times.
  const std::vector<double>& coef() const { return coef_; }
  /// With the knots, it reproduces the fit.
  const Smoothing& smoothing() const { return smoothing_; }
  Interval bounds() const override { return bounds_; }

 private:
  std::vector<double> knots_;
  std::vector<double> coef_;
  Smoothing smoothing_;
  Interval bounds_;
};

class SplineModel final : public Model {
 public:
  explicit SplineModel(SplineOptions options);

  const SplineOptions& options() const override { return options_; }
  Flexibility flexibility() const override;
  std::optional<double> period() const override {
    return options_.period ? options_.period : options_.season;
  }
  double nanoseconds(std::size_t rows) const override;
  std::unique_ptr<Plan> plan(const Data& data) const override;
  std::shared_ptr<Fit> least_squares(const Data& data) const override;

 private:
  SplineOptions options_;
};

/// Minimises sum w (y - f(x))^2 + smoothing times the integral of f''^2 over splines f. Throws
/// std::invalid_argument for bad data or options, and if the data does not determine the fit.
SplineFit fit_spline(const Data& data, const SplineOptions& options = {});

}  // namespace fastcurve::core
