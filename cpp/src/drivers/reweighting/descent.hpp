// Minimises the check loss, plus the model's own penalty, by weighted least squares alone.
#pragma once

#include <memory>

#include "drivers/reweighting/check_loss.hpp"
#include "drivers/reweighting/ordered.hpp"

namespace fastcurve::core {

/// Its steps are cut short, so the curve is held as its values at the rows.
class Descent {
 public:
  /// Works in rows.u() and rows.z().
  Descent(OrderedRows& rows, Plan& plan, std::shared_ptr<Fit> start, const simd::CheckLoss& loss);

  /// (rows): the curve, and the local scale of its residuals, which the caller must fill.
  double* curve() const { return state_.curve; }
  double* scale() const { return storage_.get(); }
  /// The last solve.
  const std::shared_ptr<Fit>& fit() const { return fit_; }

  /// A step of Fisher scoring, in which the model chooses its complexity: least squares on
  /// curve + s psi with weights w / s, where 1 / s = 1 / (sparsity scale) is the density of y.
  void score(double sparsity, double width, bool select);

  /// Newton steps at that complexity, with an ever sharper corner, until the objective is within
  /// `tolerance` of its least, as a share of sum w scale.
  void descend(double tolerance);

  /// Solves a problem with the weights of `score` whose solution is the curve as it stands, and
  /// returns that problem. Its fit has the curve's parameters, edf and uncertainty.
  Data conclude();

 private:
  void scoring_rows(bool at_rest);
  Data working() const;
  simd::CheckStep examine();
  void take(double share);

  OrderedRows& rows_;
  Plan& plan_;
  std::shared_ptr<Fit> fit_;
  simd::CheckLoss loss_;
  std::unique_ptr<double[]> storage_;  // (4, rows)
  simd::CheckRows state_;
  double sparsity_ = 1.0;
};

}  // namespace fastcurve::core
