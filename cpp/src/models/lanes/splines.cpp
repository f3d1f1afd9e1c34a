#include "models/lanes/splines.hpp"

#include <algorithm>
#include <cmath>

#include "inference/statistics.hpp"
#include "linalg/finite.hpp"
#include "models/lanes/panels.hpp"
#include "models/lanes/spline_design.hpp"

namespace fastcurve::core {
namespace {

// Fewer series do not repay the fit that sets the lanes up.
constexpr std::size_t kLeastSplines = 8;
// The scratch holds a vector for each row, and should stay in cache.
constexpr std::size_t kMostSplineRows = 65536;
constexpr double kNanosecondsPerSplinePoint = 2.0;

class SplineLanes final : public Accelerator {
 public:
  SplineLanes(const SplineModel& model, const SeriesReader& reader)
      : Accelerator(reader.size()),
        model_(model),
        shared_(model, reader),
        size_(shared_.design().size),
        results_(uninitialised<double>(reader.size() * (size_ + 3))) {}

  double nanoseconds(const SeriesReader& reader) const override {
    return kNanosecondsPerSplinePoint * static_cast<double>(reader.points());
  }

  void fit_blocks(const SeriesReader& reader, std::size_t begin, std::size_t end, Arena& /*arena*/,
                  const std::function<void(const Block&)>& done) override {
    using namespace simd;
    PanelReader panels(reader, kMostSplineRows);
    std::vector<double> scratch(shared_.scratch_size());
    for (std::size_t index = begin; index < end; ++index) {
      const Block block = reader.block(index);
      FASTCURVE_WIDEST(spline_kernels)
          .fit(shared_.design(), panels(block).y, block.count, block.first, block.step,
               verdicts_.get(), results_.get(), scratch.data());
      done(block);
    }
  }

  Statistics statistics(std::size_t series) const override {
    const Statistics& alike = shared_.pattern()->statistics();
    const auto sum = [&](std::size_t k) {
      return ldexp(Wide(result(series)[size_ + k]), shared_.weight_exponent());
    };
    return make_statistics(alike.n, sum(1), sum(2), alike.edf, alike.weighting);
  }

  std::shared_ptr<const Fit> fit(std::size_t series, const Data* rows) const override {
    const std::shared_ptr<const Fit> errors =
        rows != nullptr ? core::fit(model_, *rows) : std::shared_ptr<const Fit>(shared_.pattern());
    std::vector<double> coef(result(series), result(series) + size_);
    for (double& value : coef) value += result(series)[size_];
    return std::make_shared<SplineFit>(
        with_errors_of(errors, Fit(shared_.curve(result(series)), statistics(series))),
        shared_.pattern()->knots(), std::move(coef), shared_.pattern()->smoothing());
  }

  void evaluate(std::size_t first, std::size_t count, const double* x, std::size_t n,
                double* out) const override {
    std::vector<std::uint32_t> pieces(n);
    shared_.index().locate(x, n, pieces.data());
    for (std::size_t series = first; series < first + count; ++series, out += n) {
      if (!has_fit(series)) continue;
      shared_.evaluate(result(series), x, pieces.data(), n, out);
      if (!all_finite(out, n)) shared_.curve(result(series))->evaluate_tile(x, n, out);
    }
  }

 private:
  const double* result(std::size_t series) const { return results_.get() + series * (size_ + 3); }

  SplineModel model_;
  SharedSpline shared_;
  std::size_t size_;
  std::shared_ptr<double[]> results_;  // as simd::SplineKernels writes them
};

}  // namespace

std::unique_ptr<Accelerator> spline_lanes(const SplineModel& model, const SeriesReader& reader) {
  const SplineOptions& options = model.options();
  const bool linear = options.edf || (options.smoothing && !options.smoothing->local);
  const bool shaped =
      options.has_shape() || options.has_bounds() || options.period || options.season;
  if (!linear || shaped || !reader.shares_design() || reader.size() < kLeastSplines ||
      reader.length(0) > kMostSplineRows) {
    return nullptr;
  }
  try {
    return std::make_unique<SplineLanes>(model, reader);
  } catch (const std::invalid_argument&) {
    return nullptr;  // the model will say why, for each series
  }
}

}  // namespace fastcurve::core
