// Regression and smoothing splines.
#pragma once

#include <optional>
#include <vector>

#include "fastcurve/core/model.hpp"

namespace fastcurve::core {

inline constexpr int kMostKnots = 100000;

struct SplineOptions : FitOptions {
  int degree = 3;  // 1 to 5

  /// At most one of these: knots in any order, or how many to put inside, near quantiles of x.
  /// With neither, there are as many as the data's detail needs.
  std::optional<std::vector<double>> knots;
  std::optional<int> knot_count;

  /// At most one of these: the factor on the integral of f''^2 (f'^2 at degree 1), or the degrees
  /// of freedom wanted. With neither, REML chooses.
  std::optional<double> smoothing;
  std::optional<double> edf;
};

/// Throws for options that no data would make valid.
void check_spline_options(const SplineOptions& options);

/// Its curve is a PiecewisePolynomial that continues straight beyond the data.
class SplineFit : public Fit {
 public:
  /// The penalty is smoothing 2^smoothing_exponent.
  SplineFit(Fit fit, std::vector<double> knots, std::vector<double> coef, double smoothing,
            int smoothing_exponent = 0);

  int degree() const { return static_cast<int>(coef_.size() + 1 - knots_.size()); }
  /// Ascending, with the ends of the data.
  const std::vector<double>& knots() const { return knots_; }
  /// Of the B-splines on `knots` with each end repeated `degree` more times.
  const std::vector<double>& coef() const { return coef_; }
  /// Rounded; infinite or zero beyond a double's range.
  double smoothing() const;

 private:
  std::vector<double> knots_;
  std::vector<double> coef_;
  double smoothing_;
  int smoothing_exponent_;
};

class SplineModel final : public Model {
 public:
  explicit SplineModel(SplineOptions options);

  const SplineOptions& options() const override { return options_; }
  Flexibility flexibility() const override { return Flexibility::local; }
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
