#include "drivers/reweighting/ties.hpp"

#include <algorithm>
#include <vector>

namespace fastcurve::core {
namespace {

// Values this many times as far off as all before them are of another population.
constexpr double kOtherPopulation = 10.0;

/// A row's y and the next one's.
struct Adjacent {
  double first;
  double second;
};

/// How often something must happen among these pairs to be a habit of the noise, not an accident.
double often(const std::vector<Adjacent>& pairs) {
  return std::sqrt(static_cast<double>(pairs.size()));
}

double find_sentinel(const std::vector<Adjacent>& pairs, double side) {
  double extreme = -HUGE_VAL;
  for (const Adjacent& pair : pairs) extreme = std::max(extreme, side * pair.first);
  Interval rest{HUGE_VAL, -HUGE_VAL};
  std::size_t others = 0;
  for (const Adjacent& pair : pairs) {
    const double value = side * pair.first;
    if (value == extreme) continue;
    rest = {std::min(rest.lower, value), std::max(rest.upper, value)};
    ++others;
  }
  const double range = rest.upper - rest.lower;
  const bool found = others + 1 < pairs.size() && 2 * others > pairs.size() && range > 0.0 &&
                     extreme - rest.upper > kOtherPopulation * range;
  return found ? side * extreme : NAN;
}

/// Half of the step of rounded or counted y. That is about what the skew of Poisson counts adds to
/// their far quantiles, for each standard deviation (Cornish and Fisher).
double allowance_for_steps(const std::vector<Adjacent>& pairs) {
  double step = HUGE_VAL;
  double level = NAN;
  Interval range{HUGE_VAL, -HUGE_VAL};
  for (const auto& [first, second] : pairs) {
    if (first == second) level = first;
    if (first != second) step = std::min(step, std::abs(first - second));
    range = {std::min(range.lower, first), std::max(range.upper, first)};
  }
  if (std::isnan(level)) return 0.0;
  const auto single = std::count_if(pairs.begin(), pairs.end(), [step](const Adjacent& pair) {
    return pair.first != pair.second && std::abs(pair.first - pair.second) < 1.01 * step;
  });
  // Any two values are one step apart, but rounding gives whole multiples of it.
  const bool rounded =
      range.upper - range.lower > step || std::abs(std::remainder(level / step, 1.0)) < 1e-3;
  return rounded && static_cast<double>(single) >= often(pairs) ? 0.5 * step : 0.0;
}

/// Boyer and Moore's vote. NaN if no value has a majority.
double majority_value(const std::vector<Adjacent>& pairs) {
  double leader = NAN;
  std::size_t lead = 0;
  for (const Adjacent& pair : pairs) {
    if (lead == 0) leader = pair.first;
    lead = pair.first == leader ? lead + 1 : lead - 1;
  }
  const auto votes = std::count_if(pairs.begin(), pairs.end(),
                                   [leader](const Adjacent& pair) { return pair.first == leader; });
  return 2 * static_cast<std::size_t>(votes) > pairs.size() ? leader : NAN;
}

/// Amounts that are mostly zero, or mostly at a limit that the others reach down to, have the
/// spread of those others.
double allowance_for_pile(const std::vector<Adjacent>& pairs, double pile) {
  std::vector<double> sizes;
  double balance = 0.0;
  for (const auto& [first, second] : pairs) {
    if ((first == pile) == (second == pile)) continue;
    sizes.push_back(std::abs(first - second));
    balance += std::max(first, second) > pile ? 1.0 : -1.0;
  }
  const auto count = static_cast<double>(sizes.size());
  if (count < often(pairs)) return 0.0;
  std::sort(sizes.begin(), sizes.end());
  auto end = static_cast<std::size_t>(often(pairs));
  while (end < sizes.size() && sizes[end] <= kOtherPopulation * sizes[end - 1]) ++end;
  const double least = sizes[end / 10];
  const bool at_limit = std::abs(balance) > 0.5 * count && 3.0 * least < sizes[end / 2];
  return pile == 0.0 || at_limit ? sizes[end - 1 - end / 10] - 0.5 * least : 0.0;
}

}  // namespace

Ties find_ties(const OrderedRows& rows) {
  std::vector<Adjacent> pairs;
  pairs.reserve(std::min(rows.size(), kMostScaleRows));
  const double* y = rows.y();
  const std::size_t last = rows.size() - 1;
  for_sample(0, rows.size(), kMostScaleRows,
             [&](std::size_t i) { pairs.push_back({y[i], y[i < last ? i + 1 : 0]}); });
  Ties ties;
  ties.sentinel = find_sentinel(pairs, -1.0);
  if (std::isnan(ties.sentinel)) ties.sentinel = find_sentinel(pairs, 1.0);
  const auto missing = [&](const Adjacent& pair) {
    return pair.first == ties.sentinel || pair.second == ties.sentinel;
  };
  pairs.erase(std::remove_if(pairs.begin(), pairs.end(), missing), pairs.end());
  const auto tied = [](const Adjacent& pair) { return pair.first == pair.second; };
  if (std::none_of(pairs.begin(), pairs.end(), tied)) return ties;
  const double pile = majority_value(pairs);
  ties.piled = !std::isnan(pile);
  const auto off = [pile](const Adjacent& pair) { return pair.first != pile; };
  const auto others = static_cast<double>(std::count_if(pairs.begin(), pairs.end(), off));
  ties.widening = others >= often(pairs) ? often(pairs) / std::sqrt(others) : 1.0;
  ties.allowance =
      std::max(allowance_for_steps(pairs), ties.piled ? allowance_for_pile(pairs, pile) : 0.0);
  return ties;
}

}  // namespace fastcurve::core
