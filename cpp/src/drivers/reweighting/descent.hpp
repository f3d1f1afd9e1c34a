// Minimises the check loss, plus the model's own penalty, by weighted least squares alone.
#pragma once

#include <memory>

#include "drivers/reweighting/check_loss.hpp"
#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

/// Its steps may be cut short, so the curve is held as its values at the rows. That needs a model
/// whose curves can be averaged. For any other, it can be `careful`: it then takes whole steps or
/// none, and damps them until the loss falls, which assumes that there is no penalty.
class Descent {
 public:
  /// Fits `y` in place of the rows' own. Works in rows.u() and rows.z().
  Descent(OrderedRows& rows, const double* y, Plan& plan, std::shared_ptr<Fit> start,
          const simd::CheckLoss& loss, bool careful);

  /// (rows): the curve, and the local scale of its residuals, which the caller must fill.
  double* curve() const { return state_.curve; }
  double* scale() const { return storage_.get(); }
  /// The last solve.
  const std::shared_ptr<Fit>& fit() const { return fit_; }

  /// A step of Fisher scoring, in which the model chooses its complexity: least squares on
  /// curve + s psi with weights w / s, where 1 / s = 1 / (sparsity scale) is the density of y.
  void score(double sparsity, double width, Flexibility flexibility);

  /// Newton steps at that complexity, with an ever sharper corner, until the objective is within
  /// `tolerance` of its least, as a share of sum w scale. Returns whether it is.
  bool descend(double tolerance);

  /// Solves `working()` with the weights of `score` and a response whose solution is the curve as
  /// it stands, so that `fit()` has its parameters, edf and uncertainty. The response lies this
  /// share of s psi from the curve. Returns whether the solution is that curve.
  bool conclude(double share);
  Data working() const;

 private:
  void scoring_rows(double share, bool at_rest);
  void weigh_by_variance();
  void normalise_response();
  simd::CheckStep examine();
  void take(double share);
  double total_scale() const;
  double fall_of_loss() const;
  bool descend_carefully(double enough);

  OrderedRows& rows_;
  Plan& plan_;
  std::shared_ptr<Fit> fit_;
  simd::CheckLoss loss_;
  bool careful_;
  std::unique_ptr<double[]> storage_;  // (4, rows)
  simd::CheckRows state_;
  double sparsity_ = 1.0;
};

}  // namespace fastcurve::core
