// The accelerator for polynomials of a given degree on short series.
#pragma once

#include "drivers/batch/accelerator.hpp"
#include "fastcurve/core/curve_fitting.hpp"
#include "models/lanes/polynomial_kernels.hpp"

namespace fastcurve::core {

class PolynomialLanes final : public Accelerator {
 public:
  /// Null unless it suits this model and these series.
  static std::unique_ptr<PolynomialLanes> make(const PolynomialModel& model,
                                               const SeriesReader& reader);
  PolynomialLanes(const PolynomialModel& model, const SeriesReader& reader);

  double nanoseconds(const SeriesReader& reader) const override;
  void fit_blocks(const SeriesReader& reader, std::size_t begin, std::size_t end, Arena& arena,
                  const std::function<void(const Block&)>& done) override;

  Statistics statistics(std::size_t series) const override;
  std::string reason(std::size_t series) const override;
  std::shared_ptr<const Fit> fit(std::size_t series, const Data* rows) const override;
  void evaluate(std::size_t first, std::size_t count, const double* x, std::size_t n,
                double* out) const override;
  std::shared_ptr<double[]> parameters() const override { return coef_; }
  double standard_errors(std::size_t series, double* out) const override;

  double rss(std::size_t series) const { return curve(series)[terms_]; }
  /// Its coef is null if the series has no fit here.
  simd::NewtonForm form(std::size_t series) const;

 private:
  void sort_shared(const Column& column);
  const double* curve(std::size_t series) const { return curves_.get() + series * (terms_ + 2); }

  PolynomialModel model_;
  int terms_;
  Weighting weighting_;
  simd::NoiseCheck noise_;
  std::vector<std::size_t> order_;  // of a shared x, unless it ascends or does not matter
  bool rising_ = false;
  // As in simd::BatchOutput.
  std::shared_ptr<double[]> coef_;
  std::shared_ptr<double[]> curves_;
  std::shared_ptr<const double*[]> designs_;
};

}  // namespace fastcurve::core
