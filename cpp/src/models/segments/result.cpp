#include "models/segments/result.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "curve/vertices.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "inference/criterion.hpp"
#include "inference/statistics.hpp"
#include "ranks/select.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace segments {
namespace {

/// Lets go of the data that the profile needs as soon as it has been worked out.
class LazyErrors {
 public:
  LazyErrors(Estimates estimates, std::function<Profile()> find)
      : estimates_(std::move(estimates)), find_(std::move(find)) {}

  const Profile& profile() {
    const std::scoped_lock lock(mutex_);
    if (find_) profile_ = find_();
    find_ = nullptr;
    return profile_;
  }

  Uncertainty uncertainty() { return uncertainty_of(estimates_, profile()); }

  BreakpointProfile breakpoints() {
    BreakpointProfile result{profile().ends, breakpoint_errors(estimates_, profile())};
    for (double& end : result.ends) end = estimates_.units.to_caller(end);
    for (double& error : result.errors) error *= std::sqrt(profile().inflation);
    return result;
  }

 private:
  Estimates estimates_;
  std::function<Profile()> find_;
  Profile profile_;
  std::mutex mutex_;
};

}  // namespace

SegmentsForm form_of(const SegmentsOptions& options) {
  if (options.degree == 0) return SegmentsForm::flat;
  return options.jumps ? SegmentsForm::jumping : SegmentsForm::joined;
}

std::vector<std::string> names_of(SegmentsForm form, std::size_t segments) {
  std::vector<std::string> names;
  const auto add = [&](const char* name, std::size_t count) {
    for (std::size_t j = 0; j < count; ++j) names.push_back(name + std::to_string(j));
  };
  add(form == SegmentsForm::flat ? "level_" : "slope_", segments);
  add("breakpoint_", segments - 1);
  if (form != SegmentsForm::joined) add("jump_", segments - 1);
  return names;
}

double floor_of(double weight, double mean, double total, const Units& units) {
  mean += units.y.level * units.y.y_scale;
  return static_cast<double>(rss_floor(total + weight * mean * mean, total));
}

Statistics statistics_of(const Task& task, const Units& units, double rss, double total,
                         double edf) {
  const int exponent = units.rss_exponent();
  return make_statistics(task.found.n, ldexp(Wide(rss), exponent), ldexp(Wide(total), exponent),
                         edf, task.rows.data().weighting);
}

double variance_of(const Statistics& statistics, const Units& units, double rss_floor) {
  const double deviation = std::ldexp(statistics.noise(), -units.rss_exponent() / 2);
  // Exact data has no noise, yet a knot on a straight stretch of it could be anywhere.
  return std::max(rss_floor / static_cast<double>(statistics.n), deviation * deviation);
}

std::shared_ptr<const Curve> curve_of(const Task& task, Estimates& estimates) {
  std::vector<double>& knots = estimates.knots;
  std::vector<double>& values = estimates.values;
  const Interval domain = hull(task.found.x, task.domain);
  auto curve = std::make_shared<PiecewisePolynomial>(join_vertices(knots, values), domain);
  if (domain.lower == knots.front() && domain.upper == knots.back()) return curve;
  if (domain.lower < knots.front()) values.front() = (*curve)(knots.front() = domain.lower);
  if (domain.upper > knots.back()) values.back() = (*curve)(knots.back() = domain.upper);
  return std::make_shared<PiecewisePolynomial>(join_vertices(knots, values), domain);
}

SegmentsFit result_of(const Task& task, std::shared_ptr<const Curve> curve,
                      const Statistics& statistics, Estimates estimates,
                      std::function<Profile()> profile) {
  estimates.noise = statistics.noise();
  const auto errors = std::make_shared<LazyErrors>(estimates, std::move(profile));
  if (!task.is_planned()) errors->profile();
  return {Fit(std::move(curve), statistics, [errors] { return errors->uncertainty(); }),
          std::move(estimates.knots), std::move(estimates.values), estimates.form,
          [errors] { return errors->breakpoints(); }};
}

}  // namespace segments

SegmentsFit::SegmentsFit(Fit fit, std::vector<double> knots, std::vector<double> values,
                         SegmentsForm form, std::function<BreakpointProfile()> profile)
    : Fit(std::move(fit)),
      knots_(std::move(knots)),
      values_(std::move(values)),
      form_(form),
      profile_(std::move(profile)) {
  if (knots_.size() < 2 || values_.size() != knots_.size()) {
    refuse(knots_.size(), " knots do not match ", values_.size(), " values");
  }
}

SegmentsFit::SegmentsFit(Fit fit, std::vector<double> knots, std::vector<double> values,
                         std::vector<double> profile, SegmentsForm form)
    : SegmentsFit(std::move(fit), std::move(knots), std::move(values), form, nullptr) {
  const std::size_t breaks = line_starts(knots_).size() - 1;
  if (!profile.empty() && profile.size() != breaks * 2 * segments::kProfileLevels) {
    refuse(breaks, " breakpoints do not match a profile of ", profile.size(), " entries");
  }
  profile_ = [ends = std::move(profile)] { return BreakpointProfile{ends, {}}; };
}

std::vector<double> SegmentsFit::breakpoints() const {
  std::vector<double> x;
  for (const std::size_t v : line_starts(knots_)) {
    if (v > 0) x.push_back(knots_[v]);
  }
  return x;
}

std::vector<double> SegmentsFit::jumps() const {
  const std::vector<std::size_t> starts = line_starts(knots_);
  std::vector<double> sizes(starts.size() - 1);
  for (std::size_t j = 0; j < sizes.size(); ++j) {
    sizes[j] = values_[starts[j + 1]] - values_[starts[j] + 1];
  }
  return sizes;
}

std::vector<double> SegmentsFit::levels() const {
  std::vector<double> y;
  for (const std::size_t v : line_starts(knots_)) y.push_back(midpoint(values_[v], values_[v + 1]));
  return y;
}

std::vector<double> SegmentsFit::parameters() const {
  std::vector<double> numbers = form_ == SegmentsForm::flat ? levels() : slopes_of(knots_, values_);
  for (const double x : breakpoints()) numbers.push_back(x);
  if (form_ == SegmentsForm::joined) return numbers;
  for (const double size : jumps()) numbers.push_back(size);
  return numbers;
}

std::vector<std::string> SegmentsFit::parameter_names() const {
  return segments::names_of(form_, line_starts(knots_).size());
}

std::vector<double> SegmentsFit::profile() const {
  BreakpointProfile found = profile_();
  const std::size_t breaks = found.ends.empty() ? 0 : found.errors.size();
  for (std::size_t j = 0; j < breaks; ++j) {
    segments::stretch_ends(&found.ends[2 * j * segments::kProfileLevels],
                           uncertainty().standard_errors[breaks + 1 + j] / found.errors[j]);
  }
  return std::move(found.ends);
}

std::vector<Interval> SegmentsFit::breakpoint_intervals(double level) const {
  const double errors = critical_value(level);
  const std::vector<double> ends = profile();
  const std::vector<std::size_t> starts = line_starts(knots_);
  std::vector<Interval> intervals;
  for (std::size_t j = 1; j < starts.size(); ++j) {
    const double x = knots_[starts[j]];
    const Interval neighbours{knots_[starts[j - 1]], knots_[starts[j] + 1]};
    const std::size_t at = 2 * (j - 1) * segments::kProfileLevels;
    intervals.push_back(ends.empty() ? Interval{x, x}
                                     : segments::read_interval(&ends[at], neighbours, errors));
  }
  return intervals;
}

}  // namespace fastcurve::core
