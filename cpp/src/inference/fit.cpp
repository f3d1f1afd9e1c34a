#include "fastcurve/core/fit.hpp"

#include <array>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>

#include "inference/length.hpp"
#include "inference/student.hpp"
#include "rows/column.hpp"
#include "runtime/errors.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

/// The standard errors of the fit at n <= kLengthRun points.
void scaled_errors(const std::vector<std::shared_ptr<const Curve>>& components, double noise,
                   const double* x, std::size_t n, double* out) {
  root_sum_squares(components, x, n, out);
  for (std::size_t i = 0; i < n; ++i)
    out[i] = noise == 0.0 && !std::isnan(x[i]) ? 0.0 : out[i] * noise;
}

}  // namespace

struct Fit::Deferred {
  std::mutex mutex;
  std::function<Uncertainty()> compute;
  std::optional<Uncertainty> value;
  // The latest critical value, as finding one takes longer than a band at a thousand points.
  double level = NAN;
  double reach = NAN;
};

Fit::Fit(std::shared_ptr<const Curve> curve, const Statistics& statistics,
         std::function<Uncertainty()> uncertainty, Reweighting reweighting)
    : curve_(std::move(curve)), statistics_(statistics), reweighting_(std::move(reweighting)) {
  if (uncertainty) {
    uncertainty_ = std::make_shared<Deferred>();
    uncertainty_->compute = std::move(uncertainty);
  }
}

const Uncertainty& Fit::uncertainty() const {
  if (!uncertainty_) throw std::logic_error("this fit is no least-squares fit, so it has no bands");
  Deferred& deferred = *uncertainty_;
  const std::scoped_lock lock(deferred.mutex);
  if (!deferred.value) {
    deferred.value = deferred.compute();
    deferred.compute = nullptr;
  }
  return *deferred.value;
}

double Fit::critical_value(double level) const {
  if (!(level > 0.0 && level < 1.0)) refuse("level must lie between 0 and 1, got ", level);
  if (statistics_.weighting == Weighting::sigma) return two_sided_t(level, HUGE_VAL);
  if (std::isnan(statistics_.residual_std)) return NAN;
  const std::optional<Robustness>& rule = robustness();
  const std::int64_t weighed = statistics_.n - (rule ? rule->outliers : 0);
  const double freedom = static_cast<double>(weighed) - statistics_.edf;
  if (!(freedom > 0.0)) return NAN;
  if (!uncertainty_) return two_sided_t(level, freedom);
  Deferred& deferred = *uncertainty_;
  const std::scoped_lock lock(deferred.mutex);
  if (level != deferred.level) {
    deferred.reach = two_sided_t(level, freedom);
    deferred.level = level;
  }
  return deferred.reach;
}

void Fit::standard_error(const double* x, std::size_t n, double* out) const {
  const auto& components = uncertainty().components;
  for_each_run(n, 2.0 + components.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; at += kLengthRun) {
      scaled_errors(components, statistics_.noise(), x + at, std::min(kLengthRun, end - at),
                    out + at);
    }
  });
}

void Fit::band(const double* x, std::size_t n, double level,
               const std::function<void(std::size_t, std::size_t, double*)>& new_point,
               double* lower, double* upper) const {
  const double reach = critical_value(level);
  const double noise = statistics_.noise();
  const auto& components = uncertainty().components;
  for_each_run(n, 3.0 + components.size(), [&](std::size_t begin, std::size_t end) {
    std::array<double, kLengthRun> error;
    for (std::size_t at = begin; at < end; at += kLengthRun) {
      const std::size_t count = std::min(kLengthRun, end - at);
      scaled_errors(components, noise, x + at, count, error.data());
      if (new_point) {
        new_point(at, count, upper + at);
        for (std::size_t i = 0; i < count; ++i) error[i] = length(error[i], upper[at + i]);
      }
      curve_->evaluate_tile(x + at, count, lower + at);
      for (std::size_t i = 0; i < count; ++i) {
        const double width = reach * error[i];
        const double centre = width == HUGE_VAL && !std::isnan(x[at + i]) ? 0.0 : lower[at + i];
        lower[at + i] = centre - width;
        upper[at + i] = centre + width;
      }
    }
  });
}

void Fit::confidence_band(const double* x, std::size_t n, double level, double* lower,
                          double* upper) const {
  band(x, n, level, nullptr, lower, upper);
}

void Fit::require_weighting(Weighting of_points, const char* task) const {
  if (of_points != Weighting::none || statistics_.weighting == Weighting::none) return;
  const char* given = weighting_name(statistics_.weighting);
  refuse("this fit was given ", given, ", so ", task, ": pass ", given);
}

void Fit::prediction_band(const double* x, std::size_t n, double level, Weighting weighting,
                          const Column& spread, double* lower, double* upper) const {
  require_weighting(weighting, "a prediction band needs the same for the new points");
  const char* name = weighting_name(weighting);
  if (weighting != Weighting::none && spread.size != n) {
    refuse("x and ", name, " must have the same length, got ", n, " and ", spread.size);
  }
  const double noise = statistics_.noise();
  const auto new_point = [&](std::size_t begin, std::size_t count, double* out) {
    if (weighting == Weighting::none) {
      std::fill_n(out, count, noise);
      return;
    }
    const double* given = read(spread, begin, count, out);
    for (std::size_t i = 0; i < count; ++i) {
      if (given[i] <= 0.0 || given[i] == HUGE_VAL) {
        refuse(name, " of a new point must be positive and finite, got ", given[i], " at index ",
               begin + i);
      }
      out[i] = weighting == Weighting::sigma ? given[i] : noise / std::sqrt(given[i]);
    }
  };
  band(x, n, level, new_point, lower, upper);
}

}  // namespace fastcurve::core
