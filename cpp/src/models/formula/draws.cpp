// Places and distances are drawn by rank among the cells, which suits log-spaced x as well as even.
// The chances here decide only how soon the search ends, as every kind of value keeps some.
#include "models/formula/draws.hpp"

#include <algorithm>
#include <cmath>

#include "formula/parse.hpp"

namespace fastcurve::formula {

Draws::Draws(const Problem& problem, const Rules& rules, const std::vector<double>& x,
             double y_size)
    : problem_(problem),
      rules_(rules),
      x_(x),
      last_rank_(static_cast<double>(x.size() - 1)),
      y_size_(y_size),
      nodes_(problem.compiled().value.root + 1) {}

// Steele, Lea and Flood's SplitMix.
double Draws::uniform() {
  std::uint64_t z = state_ += 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
  return static_cast<double>(static_cast<std::int64_t>((z ^ (z >> 31U)) >> 11U)) * 0x1p-53;
}

double Draws::log_uniform(double lower, double upper) {
  return lower * std::exp(uniform() * std::log(upper / lower));
}

double Draws::x_at(double rank) const {
  const auto i = static_cast<std::size_t>(rank);
  if (i + 1 >= x_.size()) return x_.back();
  return x_[i] + (x_[i + 1] - x_[i]) * (rank - static_cast<double>(i));
}

double Draws::some_rank() {
  if (uniform() < 0.4) return uniform() * last_rank_;
  const std::vector<double>& sums = hints_->cumulative;
  const auto cell =
      std::lower_bound(sums.begin(), sums.end(), uniform() * sums.back()) - sums.begin();
  return std::clamp(static_cast<double>(cell) + uniform() - 0.5, 0.0, last_rank_);
}

Draws::Stretch Draws::some_stretch(const Rule& rule) {
  const bool is_anchored = rule.anchor >= 0 && !std::isnan(ranks_[rule.anchor]);
  const double from = is_anchored ? ranks_[rule.anchor] : uniform() * last_rank_;
  const double distance = log_uniform(0.5, (is_anchored ? 1.0 : 4.0) * (last_rank_ + 1.0));
  const double to = from > 0.5 * last_rank_ ? std::max(from - distance, 0.0)
                                            : std::min(from + distance, last_rank_);
  return {from, to, std::abs(to - from) / distance};
}

double Draws::some_cycles() {
  const std::vector<double>& peaks = hints_->cycles;
  if (peaks.empty() || uniform() < 0.2) return log_uniform(0.1, 0.25 * last_rank_ + 0.5);
  std::size_t k = 0;
  while (k + 1 < peaks.size() && uniform() < 0.45) ++k;
  // A square or a harmonic shows at a multiple of the angle's own frequency.
  const double multiple = uniform() < 0.8 ? 1.0 : uniform() < 0.75 ? 2.0 : 3.0;
  return (peaks[k] + 0.3 * (uniform() - 0.5)) / multiple;
}

Draws::Reading Draws::read(const Rule& rule, double x, const Numbers& values) {
  problem_.graph().evaluate(rule.needed, x, values.data(), nodes_.data());
  Reading reading{rule.term.second * nodes_[rule.term.first], 0.0};
  for (const auto& [id, sign] : rule.others) reading.others += sign * nodes_[id];
  return reading;
}

double Draws::factor(const Rule& rule, const Numbers& values) {
  const auto at = [&](double rank) { return read(rule, x_at(rank), values); };
  switch (rule.kind) {
    case Rule::Kind::change: {
      const auto [from, to, share] = some_stretch(rule);
      return sign(0.35) * share / std::abs(at(to).term - at(from).term);
    }
    case Rule::Kind::base: {
      const auto [from, to, share] = some_stretch(rule);
      const Reading first = at(from);
      return std::exp(sign(0.5) * share / (at(to).others - first.others)) / first.term;
    }
    case Rule::Kind::wave:
      return 2.0 * kPi * some_cycles() / std::abs(at(last_rank_).term - at(0.0).term);
    case Rule::Kind::unit:
      return log_uniform(0.7, 1.4) /
             at(rule.anchor >= 0 ? some_stretch(rule).to : uniform() * last_rank_).term;
    case Rule::Kind::plain:
      return sign(0.3) * log_uniform(0.2, 6.0) / std::abs(at(0.0).term);
    case Rule::Kind::level:
      return sign(0.2) * log_uniform(0.2, 3.0) * y_size_ / at(some_rank()).term;
    default:
      return balancing_factor(rule, values);
  }
}

double Draws::balancing_factor(const Rule& rule, const Numbers& values) {
  const bool varies = rule.is_shift || problem_.graph()[rule.term.first].varies;
  const bool can_cancel = varies && rule.turns && rule.anchor < 0;
  const double inside = !can_cancel ? 0.0 : rule.is_pole ? 0.07 : rule.is_shift ? 0.88 : 0.3;
  const double outside = !can_cancel ? 0.0 : rule.is_pole ? 0.35 : 0.1;
  const double choice = uniform();
  if (choice < inside + outside) {
    double x = 0.0;
    if (choice < inside) {
      const double rank = rule.is_angle ? uniform() * last_rank_ : some_rank();
      ranks_[rule.levers.front().parameter] = rank;
      x = x_at(rank);
    } else {
      const double reach = rule.is_pole ? log_uniform(0.01, 10.0) : log_uniform(0.03, 1.0);
      const double beyond = reach * (x_.back() - x_.front());
      x = uniform() < 0.6 ? x_.front() - beyond : x_.back() + beyond;
    }
    const Reading reading = read(rule, x, values);
    return -reading.others / reading.term;
  }
  const bool is_anchored = rule.anchor >= 0;
  const Reading reading =
      read(rule, x_at(is_anchored ? some_stretch(rule).to : uniform() * last_rank_), values);
  const double ratio = is_anchored ? sign(0.1) : sign(0.25) * log_uniform(0.1, 10.0);
  return ratio * (rule.is_pole ? 1.0 : rule.term.second) * reading.others / reading.term;
}

// Far from x = 0, a sum such as 1 + a x + b x^2 bends within the data only if its terms nearly
// cancel, which no independent draws achieve. So it is made to pass through a positive shape: a
// power of the distance from some complex point, times an unknown constant.
void Draws::shape_divisor(const Rule* members, int count, Numbers& values) {
  const double range = x_.back() - x_.front();
  const double centre =
      uniform() < 0.6 ? x_at(some_rank()) : x_.front() + range * (2.0 * uniform() - 0.7);
  const double width = log_uniform(0.03, 2.0);
  const double power = count == 2 || uniform() < 0.5 ? 2.0 : count;
  const double tilt = count == 2 ? 0.0 : sign(0.3) * log_uniform(0.1, 10.0);
  const int size = count + 1;
  double rows[kMostMembers + 1][kMostMembers + 2];
  for (int i = 0; i < size; ++i) {
    const double share = static_cast<double>(i) / count;
    const double x = x_.front() + range * share;
    for (int k = 0; k < count; ++k) {
      const Reading reading = read(members[k], x, values);
      rows[i][k] = reading.term;
      rows[i][size] = -reading.others;
    }
    const double line =
        power > 2.0 ? 1.0 : 1.0 + std::abs(tilt) * (tilt > 0.0 ? share : 1.0 - share);
    rows[i][count] = -line * std::pow(std::hypot((x - centre) / range, width), power);
  }
  for (int j = 0; j < size; ++j) {  // Gauss-Jordan
    for (int i = j + 1; i < size; ++i) {
      if (std::abs(rows[i][j]) > std::abs(rows[j][j]))
        std::swap_ranges(rows[i], rows[i] + size + 1, rows[j]);
    }
    for (int i = 0; i < size; ++i) {
      const double share = i == j ? 0.0 : rows[i][j] / rows[j][j];
      for (int k = j; k <= size; ++k) rows[i][k] -= share * rows[j][k];
    }
  }
  for (int k = 0; k < count; ++k)
    scale(members[k], rows[k][size] / rows[k][k], members[k].sets, values);
}

void Draws::scale(const Rule& rule, double by, ParameterSet chosen, Numbers& values) const {
  if (!std::isfinite(by) || (by == 0.0 && !rule.is_shift)) return;
  const double size = std::abs(by);
  for (const auto& [j, exponent, turns] : rule.levers) {
    if ((chosen & only(j)) == 0) continue;
    values[j] *= exponent == 1.0 ? size : exponent == -1.0 ? 1.0 / size : std::pow(size, exponent);
    if (by < 0.0 && rule.turns) values[j] = -values[j];
  }
}

void Draws::cancel_at(const Rule& rule, double x, Numbers& values) {
  for (const Lever& lever : rule.levers)
    values[lever.parameter] += values[lever.parameter] == 0.0 ? 1.0 : 0.0;
  const Reading reading = read(rule, x, values);
  scale(rule, -reading.others / reading.term, rule.sets, values);
}

void Draws::confine(int j, Numbers& values) {
  double& value = values[j];
  if (problem_.allows(j, value)) return;
  const double lower = problem_.lower[j];
  const double upper = problem_.upper[j];
  const double nearest = value < lower ? lower : upper;
  if (problem_.allows(j, -value)) {
    value = -value;
  } else if (!std::isfinite(upper - lower)) {
    value = nearest + (nearest - value) * uniform();
  } else if (uniform() < 0.5) {
    value = lower + (upper - lower) * uniform();
  } else {
    value = nearest + (value < lower ? 1.0 : -1.0) * (upper - lower) * log_uniform(1e-6, 1.0);
  }
  value = std::clamp(value, lower, upper);
}

void Draws::draw(ParameterSet chosen, const Hints& hints, Numbers& values) {
  hints_ = &hints;
  for (int j = 0; j < problem_.count; ++j) {
    ranks_[j] = NAN;
    if ((chosen & only(j)) == 0) continue;
    values[j] = (rules_.ruled & only(j)) != 0 ? 1.0 : sign(0.25) * log_uniform(0.1, 10.0);
    if ((rules_.ruled & only(j)) == 0) confine(j, values);
  }
  for (const Rule& rule : rules_.rules) {
    if ((rule.sets & chosen) == 0) continue;
    if (rule.kind == Rule::Kind::divisor) {
      if ((rule.sets & ~chosen) == 0 && uniform() < 0.6)
        shape_divisor(&rule - rule.members, rule.members, values);
      continue;
    }
    double by = factor(rule, values);
    // In extreme units the term overflows or vanishes until its lever is near its own size.
    const double range = x_.back() - x_.front();
    for (const double guess : {range, 1.0 / range}) {
      const int j = rule.levers.front().parameter;
      if (std::isnormal(by) || std::abs(std::log2(range)) < 100.0 || (chosen & only(j)) == 0) break;
      values[j] = guess;
      by = factor(rule, values);
    }
    scale(rule, by, chosen, values);
    for (const Lever& lever : rule.levers) confine(lever.parameter, values);
  }
  for (int j = 0; problem_.is_bounded && j < problem_.count; ++j) confine(j, values);
}

}  // namespace fastcurve::formula
