// Many independent fits of any model in one call. Each series gets what `fit` would give it alone.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fastcurve/core/model.hpp"
#include "fastcurve/core/series.hpp"

namespace fastcurve::core {

struct BatchContents;

/// The fits of S series. Immutable and cheap to copy; it keeps no reference to the data. A series
/// that is not `ok` has NaN for every number but its n.
class Batch {
 public:
  /// From fits made elsewhere, with the number of usable rows of each series.
  Batch(const std::vector<Outcome>& outcomes, const std::vector<std::int64_t>& n,
        std::vector<std::string> parameter_names = {});
  explicit Batch(std::shared_ptr<const BatchContents> contents);

  std::size_t size() const;
  /// How many series no accelerator served, each of which took as long as a single fit.
  std::size_t fitted_alone() const;

  /// These four throw std::out_of_range for a series beyond the last.
  bool ok(std::size_t series) const;
  /// Why its rows determine no fit; empty if it is `ok`.
  std::string reason(std::size_t series) const;
  Statistics statistics(std::size_t series) const;
  /// Of the model's own class of Fit. Throws Undetermined unless it is `ok`.
  std::shared_ptr<const Fit> fit(std::size_t series) const;

  /// The P names that any of the fits has.
  const std::vector<std::string>& parameter_names() const;
  /// Whether every fit has them all. If not, the tables below have NaN for those that one lacks.
  bool has_common_parameters() const;
  /// (S, P)
  std::shared_ptr<const double[]> parameters() const;
  /// errors: (S, P), those of the parameters. freedom: (S), Student's for each series' errors.
  void standard_errors(double* errors, double* freedom) const;

  /// out: (S, n), every curve at every x.
  void evaluate(const double* x, std::size_t n, double* out) const;
  /// out[i] is the curve of series[i] at x[i], or NaN if there is no such series.
  void evaluate_rows(const std::int64_t* series, const double* x, std::size_t n, double* out) const;

  const BatchContents& contents() const { return *contents_; }

 private:
  std::shared_ptr<const BatchContents> contents_;
};

/// Told how many series are done, now and then, on the thread that made the call.
using Progress = std::function<void(std::size_t)>;

/// A series whose rows cannot determine the fit is not `ok`, and disturbs no other. A bad value in
/// any series throws std::invalid_argument.
Batch fit_batch(const Model& model, const Series& series, const Progress& progress = nullptr);

}  // namespace fastcurve::core
