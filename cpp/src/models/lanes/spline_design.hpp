// What many splines on one x share.
#pragma once

#include <memory>

#include "drivers/batch/reader.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "fastcurve/core/spline.hpp"
#include "models/lanes/spline_kernels.hpp"

namespace fastcurve::core {

class SharedSpline {
 public:
  /// Fits made-up y, by the model and by the kernel, and sees how well they agree. Throws
  /// std::invalid_argument if x and the weights allow no such spline.
  SharedSpline(const SplineModel& model, const SeriesReader& reader);

  simd::SplineDesign design() const;
  std::size_t scratch_size() const;
  /// The model's fit to the made-up y, whose knots, edf and components are those of every series.
  const std::shared_ptr<const SplineFit>& pattern() const { return pattern_; }
  /// True sums of squares are the kernel's times 2 to this power.
  int weight_exponent() const { return weight_exponent_; }

  /// The curve of a row of the kernel's results,
  std::shared_ptr<const Curve> curve(const double* result) const;
  /// and its values to the bit, where they are finite, at x that lie in these pieces.
  void evaluate(const double* result, const double* x, const std::uint32_t* pieces, std::size_t n,
                double* out) const;
  const CellIndex& index() const { return index_; }

 private:
  /// The first B-spline that reaches a piece; the outer pieces continue their neighbours.
  std::size_t cell_of(std::size_t piece) const;
  template <int Fixed>
  auto taylor(const double* result, std::size_t piece) const;
  template <int Fixed>
  void evaluate_as(const double* result, const double* x, const std::uint32_t* pieces,
                   std::size_t n, double* out) const;
  void check_kernel(const std::vector<double>& y);

  int width_;
  std::size_t size_ = 0;
  int weight_exponent_ = 0;
  simd::NoiseCheck noise_;
  double accuracy_ = 0.0;
  std::shared_ptr<const SplineFit> pattern_;
  // As in simd::SplineDesign.
  std::vector<std::size_t> places_;
  std::vector<std::size_t> cells_;
  std::vector<double> values_;
  std::vector<double> roots_;
  std::vector<double> factor_;

  Pieces pieces_;  // its coef: (pieces, W, W), the powers of each B-spline that reaches the piece
  CellIndex index_{{}};
};

}  // namespace fastcurve::core
