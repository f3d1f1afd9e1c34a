#include "fastcurve/core/fit.hpp"

#include <algorithm>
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

using Components = std::vector<std::shared_ptr<const Curve>>;

/// Turns the lengths |c(x)| of the components at n <= kLengthRun points into |mixing c(x)|.
void mix_lengths(const Components& components, const std::vector<double>& mixing, const double* x,
                 std::size_t n, double* lengths) {
  const std::size_t count = components.size();
  std::vector<double> unit(count * n);  // (count, n): c / |c|, whose squares cannot overflow
  for (std::size_t j = 0; j < count; ++j) {
    components[j]->evaluate_tile(x, n, &unit[j * n]);
    for (std::size_t i = 0; i < n; ++i) unit[j * n + i] /= lengths[i];
  }
  std::array<double, kLengthRun> squares{};
  for (std::size_t k = 0; k < count; ++k) {
    std::array<double, kLengthRun> mixed{};
    for (std::size_t j = 0; j < count; ++j) {
      const double entry = mixing[k * count + j];
      if (entry == 0.0) continue;
      for (std::size_t i = 0; i < n; ++i) mixed[i] += entry * unit[j * n + i];
    }
    for (std::size_t i = 0; i < n; ++i) squares[i] += mixed[i] * mixed[i];
  }
  for (std::size_t i = 0; i < n; ++i) lengths[i] *= squares[i] > 0.0 ? std::sqrt(squares[i]) : 1.0;
}

/// Multiplies n <= kLengthRun values by a curve that is flat beyond its domain, unless it is null.
void multiply_by(const Curve* factor, const double* x, std::size_t n, double* values) {
  if (factor == nullptr) return;
  const auto [lower, upper] = factor->domain();
  std::array<double, kLengthRun> within{};
  std::array<double, kLengthRun> factors;
  for (std::size_t i = 0; i < n; ++i) within[i] = std::clamp(x[i], lower, upper);
  factor->evaluate_tile(within.data(), n, factors.data());
  for (std::size_t i = 0; i < n; ++i) values[i] *= factors[i];
}

/// The standard errors of the fit at n <= kLengthRun points.
void scaled_errors(const Components& components, const NoiseModel& found, double s, const double* x,
                   std::size_t n, double* out) {
  root_sum_squares(components, x, n, out);
  if (!found.mixing.empty()) mix_lengths(components, found.mixing, x, n, out);
  multiply_by(found.gain.get(), x, n, out);
  for (std::size_t i = 0; i < n; ++i) out[i] = s == 0.0 && !std::isnan(x[i]) ? 0.0 : out[i] * s;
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

Fit Fit::settled(std::function<Uncertainty()> uncertainty) const {
  Fit result = uncertainty ? Fit(curve_, statistics_, std::move(uncertainty), reweighting_) : *this;
  result.noise_is_settled_ = true;
  return result;
}

Fit Fit::mapped(const CurveMap& map) const {
  if (!uncertainty_) return {map(curve_), statistics_, nullptr, reweighting_};
  Uncertainty result;
  for (const auto& curve : uncertainty().components) result.components.push_back(map(curve));
  result.noise = noise();
  return {map(curve_), statistics_, [result = std::move(result)] { return result; }, reweighting_};
}

double Fit::residual_freedom() const {
  if (statistics_.weighting == Weighting::sigma) return HUGE_VAL;
  const std::optional<Robustness>& rule = robustness();
  const std::int64_t weighed = statistics_.n - (rule ? rule->outliers : 0);
  const double left = static_cast<double>(weighed) - statistics_.edf;
  return left > 0.0 && !std::isnan(statistics_.residual_std) ? left : NAN;
}

double Fit::freedom() const {
  return uncertainty_ ? std::min(residual_freedom(), noise().freedom) : residual_freedom();
}

double Fit::critical_value(double level) const {
  if (!(level > 0.0 && level < 1.0)) refuse("level must lie between 0 and 1, got ", level);
  const double degrees = freedom();
  if (std::isnan(degrees)) return NAN;
  if (!uncertainty_) return two_sided_t(level, degrees);
  Deferred& deferred = *uncertainty_;
  const std::scoped_lock lock(deferred.mutex);
  if (level != deferred.level) {
    deferred.reach = two_sided_t(level, degrees);
    deferred.level = level;
  }
  return deferred.reach;
}

void Fit::noise_std(const double* x, std::size_t n, double* out) const {
  const Curve* level = noise().level.get();
  for (std::size_t i = 0; i < n; ++i) out[i] = std::isnan(x[i]) ? NAN : statistics_.noise();
  for (std::size_t at = 0; at < n; at += kLengthRun) {
    multiply_by(level, x + at, std::min(kLengthRun, n - at), out + at);
  }
}

void Fit::standard_error(const double* x, std::size_t n, double* out) const {
  const Components& components = uncertainty().components;
  const NoiseModel& found = noise();
  for_each_run(n, 2.0 + components.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; at += kLengthRun) {
      scaled_errors(components, found, statistics_.noise(), x + at, std::min(kLengthRun, end - at),
                    out + at);
    }
  });
}

void Fit::band(const double* x, std::size_t n, double level,
               const std::function<void(std::size_t, std::size_t, double*)>& new_point,
               double* lower, double* upper) const {
  const double reach = critical_value(level);
  const NoiseModel& found = noise();
  // The scatter of single points is known far better than the error of a curve under correlation.
  const double point_share = new_point && freedom() < residual_freedom()
                                 ? two_sided_t(level, residual_freedom()) / reach
                                 : 1.0;
  const Components& components = uncertainty().components;
  for_each_run(n, 3.0 + components.size(), [&](std::size_t begin, std::size_t end) {
    std::array<double, kLengthRun> error;
    for (std::size_t at = begin; at < end; at += kLengthRun) {
      const std::size_t count = std::min(kLengthRun, end - at);
      scaled_errors(components, found, statistics_.noise(), x + at, count, error.data());
      if (new_point) {
        new_point(at, count, upper + at);
        for (std::size_t i = 0; i < count; ++i)
          error[i] = length(error[i], upper[at + i] * point_share);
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
  const auto [least, most] = bounds();
  if (least == -HUGE_VAL && most == HUGE_VAL) return;
  for (double* ends : {lower, upper}) {
    for (std::size_t i = 0; i < n; ++i) ends[i] = std::clamp(ends[i], least, most);
  }
}

void Fit::require_weighting(Weighting of_points, const char* task) const {
  if (of_points != Weighting::none || statistics_.weighting == Weighting::none) return;
  const char* given = weighting_name(statistics_.weighting);
  refuse("this fit was given ", given, ", so ", task, ": pass ", given);
}

void Fit::prediction_band(const double* x, std::size_t n, double level, Weighting weighting,
                          const Column& spread, double* lower, double* upper) const {
  if (reweighting_.quantile) {
    refuse("a quantile fit has no prediction band; fit the quantiles that bound it");
  }
  require_weighting(weighting, "a prediction band needs the same for the new points");
  const char* name = weighting_name(weighting);
  if (weighting != Weighting::none && spread.size != n) {
    refuse("x and ", name, " must have the same length, got ", n, " and ", spread.size);
  }
  const NoiseModel& found = noise();
  const auto new_point = [&](std::size_t begin, std::size_t count, double* out) {
    std::fill_n(out, count, statistics_.noise());
    multiply_by(found.level.get(), x + begin, count, out);
    if (weighting == Weighting::none) return;
    std::array<double, kLengthRun> space;
    const double* given = read(spread, begin, count, space.data());
    for (std::size_t i = 0; i < count; ++i) {
      if (given[i] <= 0.0 || given[i] == HUGE_VAL) {
        refuse(name, " of a new point must be positive and finite, got ", given[i], " at index ",
               begin + i);
      }
      if (weighting == Weighting::sigma) {
        out[i] = given[i];
      } else if (!found.ignores_weights) {
        out[i] /= std::sqrt(given[i]);
      }
    }
  };
  band(x, n, level, new_point, lower, upper);
}

}  // namespace fastcurve::core
