// Symmetries are not proved from the formula. Each is tried, and kept if the misfit stays.
#include <algorithm>
#include <cmath>

#include "formula/parse.hpp"
#include "models/formula/search.hpp"

namespace fastcurve::formula {
namespace {

class Symmetries {
 public:
  Symmetries(const Problem& problem, const Sample& sample, Descent& descent, Candidate& candidate)
      : problem_(problem), sample_(sample), descent_(descent), candidate_(candidate) {}

  /// Tries change(values). With `must_gain`, it must also leave fewer parameters negative.
  template <class Change>
  bool attempt(const Change& change, bool must_gain = false) {
    Candidate other = candidate_;
    change(other.values);
    for (const int j : problem_.order) {
      if (!problem_.allows(j, other.values[j])) return false;
    }
    descent_.project(sample_, other);
    const double slack = 1e-6 * candidate_.misfit + 1e-13 * sample_.y_norm;
    if (!(std::abs(other.misfit - candidate_.misfit) <= slack) ||
        (must_gain && negatives(other) >= negatives(candidate_))) {
      return false;
    }
    candidate_ = other;
    return true;
  }

 private:
  int negatives(const Candidate& candidate) const {
    int count = 0;
    for (int k = 0; k < problem_.linear_count; ++k)
      count += candidate.values[problem_.order[k]] < 0.0 ? 1 : 0;
    return count;
  }

  const Problem& problem_;
  const Sample& sample_;
  Descent& descent_;
  Candidate& candidate_;
};

std::vector<int> members(ParameterSet set) {
  std::vector<int> list;
  for (int j = 0; set != 0; ++j, set >>= 1U) {
    if ((set & 1U) != 0) list.push_back(j);
  }
  return list;
}

/// Exchanges like terms for which is_misplaced(j, k) holds of their leading parameters: a position
/// if they have one. Returns whether it exchanged any.
template <class Test>
bool order_terms(const Rules& rules, ParameterSet open, Symmetries& symmetries,
                 const Test& is_misplaced) {
  ParameterSet positions = 0;
  for (const Rule& rule : rules.rules) positions |= rule.is_shift && !rule.is_angle ? rule.sets : 0;
  const std::vector<ParameterSet>& groups = rules.groups;
  bool changed = false;
  for (std::size_t a = 0; a < groups.size(); ++a) {
    for (std::size_t b = a + 1; b < groups.size(); ++b) {
      const std::vector<int> first = members(groups[a] & ~groups[b]);
      const std::vector<int> second = members(groups[b] & ~groups[a]);
      if (first.empty() || first.size() != second.size() || ((groups[a] ^ groups[b]) & ~open) != 0)
        continue;
      std::size_t key = 0;
      while (key < first.size() && (positions & only(first[key])) == 0) ++key;
      key %= first.size();
      const auto exchange = [&](Numbers& v) {
        for (std::size_t k = 0; k < first.size(); ++k) std::swap(v[first[k]], v[second[k]]);
      };
      if (is_misplaced(first[key], second[key]) && symmetries.attempt(exchange)) changed = true;
    }
  }
  return changed;
}

}  // namespace

bool follow_start(const Problem& problem, const Sample& sample, Descent& descent,
                  Candidate& candidate) {
  Symmetries symmetries(problem, sample, descent, candidate);
  bool changed = false;
  for (int j = 0; j < problem.count; ++j) {
    const double value = candidate.values[j];
    const bool has_turned = problem.start[j] != 0.0 && (value < 0.0) != (problem.start[j] < 0.0);
    if (!has_turned || (problem.nonlinear & problem.given & only(j)) == 0) continue;
    changed = symmetries.attempt([&](Numbers& v) { v[j] = -value; }) || changed;
  }

  const Numbers& start = problem.start;
  const ParameterSet started = problem.nonlinear & problem.given;
  const auto have_crossed = [&](int j, int k) {
    return start[j] != start[k] &&
           (candidate.values[j] < candidate.values[k]) != (start[j] < start[k]);
  };
  for (int j = 0; j < problem.count; ++j) {
    for (int k = 0; k < j; ++k) {
      if (((only(j) | only(k)) & ~started) != 0 || !have_crossed(j, k)) continue;
      const Rules rules = read_rules(problem.graph(), problem.compiled().value.root, problem.linear,
                                     problem.nonlinear);
      return order_terms(rules, started, symmetries, have_crossed) || changed;
    }
  }
  return changed;
}

void tidy(const Problem& problem, const Rules& rules, const Sample& sample, ParameterSet open,
          Descent& descent, Candidate& candidate) {
  if (problem.named != nullptr) return;
  Symmetries symmetries(problem, sample, descent, candidate);
  const Numbers& now = candidate.values;
  ParameterSet phases = 0;
  ParameterSet periods = 0;
  for (const Rule& rule : rules.rules) {
    if (rule.is_shift && rule.is_angle) phases |= rule.sets & open;
    if (rule.kind == Rule::Kind::wave && rule.levers.front().exponent < 0.0) periods |= rule.sets;
  }

  for (const int j : members(open & ~phases)) {
    if (!(now[j] < 0.0) || symmetries.attempt([&](Numbers& v) { v[j] = -v[j]; })) continue;
    for (const int k : members(phases)) {
      if (symmetries.attempt([&](Numbers& v) { v[j] = -v[j], v[k] = -v[k]; })) break;
    }
  }
  for (const int j : members(phases)) {
    symmetries.attempt([&](Numbers& v) { v[j] = std::remainder(v[j], 2.0 * kPi); });
    symmetries.attempt([&](Numbers& v) { v[j] = std::remainder(v[j] + kPi, 2.0 * kPi); }, true);
  }

  order_terms(rules, open, symmetries, [&](int first, int second) {
    return (now[first] > now[second]) != ((periods & only(first)) != 0);
  });
}

}  // namespace fastcurve::formula
