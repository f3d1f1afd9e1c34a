// A quicker way to fit many series of one model. It keeps its results in whatever form suits it,
// and makes a Fit of one only when asked.
#pragma once

#include "drivers/batch/memory.hpp"
#include "drivers/batch/reader.hpp"
#include "drivers/batch/verdict.hpp"
#include "fastcurve/core/batch.hpp"

namespace fastcurve::core {

class Accelerator {
 public:
  explicit Accelerator(std::size_t size) : verdicts_(uninitialised<Verdict>(size)) {}
  virtual ~Accelerator() = default;

  /// About how long one thread takes for all the series.
  virtual double nanoseconds(const SeriesReader& reader) const = 0;
  /// Gives a verdict on each series of the blocks [begin, end), and calls `done` after each block.
  /// Threads call it at once for different blocks. The arena lives as long as the accelerator.
  virtual void fit_blocks(const SeriesReader& reader, std::size_t begin, std::size_t end,
                          Arena& arena, const std::function<void(const Block&)>& done) = 0;

  Verdict verdict(std::size_t series) const { return verdicts_.get()[series]; }
  bool has_fit(std::size_t series) const { return verdict(series) >= Verdict::fitted; }

  /// For a series that it did not decline. An undetermined one has only its n.
  virtual Statistics statistics(std::size_t series) const = 0;
  virtual std::string reason(std::size_t /*series*/) const { return {}; }
  /// `rows` are those of an untested series, and else null.
  virtual std::shared_ptr<const Fit> fit(std::size_t series, const Data* rows) const = 0;
  /// out: (count, n), for the series from `first` on. Anything for those without a fit.
  virtual void evaluate(std::size_t first, std::size_t count, const double* x, std::size_t n,
                        double* out) const = 0;

  /// (S, P) for the P that the model names, of which the driver fills the rows of series without a
  /// fit here.
  virtual std::shared_ptr<double[]> parameters() const { return nullptr; }
  /// Writes the P of a fitted series, and returns their degrees of freedom.
  virtual double standard_errors(std::size_t /*series*/, double* /*out*/) const { return 0.0; }

 protected:
  std::shared_ptr<Verdict[]> verdicts_;
};

/// An accelerator's curve and statistics, which its tables have given out, with the errors of the
/// same series fitted alone.
inline Fit with_errors_of(std::shared_ptr<const Fit> alone, const Fit& fit) {
  return fit.settled([alone = std::move(alone)] { return alone->uncertainty(); });
}

/// The driver behind `fit_batch`. The accelerator may be null.
Batch fit_series(const Model& model, const SeriesReader& reader,
                 std::unique_ptr<Accelerator> accelerator, const Progress& progress);

}  // namespace fastcurve::core
