#include <cmath>
#include <utility>

#include "formula/parse.hpp"
#include "models/formula/search.hpp"

namespace fastcurve::core {

const std::vector<NamedFormula>& named_formulas() {
  static const std::vector<NamedFormula> formulas = {
      {"exponential", Formula("offset + amplitude * exp(rate * (x - x0))"), 3},
      {"power", Formula("amplitude * x**exponent"), 2},
      {"gaussian", Formula("offset + height * exp(-0.5 * ((x - center) / width)**2)"), 4},
      {"lorentzian", Formula("offset + height / (1 + ((x - center) / width)**2)"), 4},
      {"logistic", Formula("low + (high - low) / (1 + exp(-rate * (x - center)))"), 4},
      {"dose_response", Formula("low + (high - low) / (1 + (ec50 / x)**hill)"), 4},
      {"michaelis_menten", Formula("vmax * x / (km + x)"), 2},
      {"sine",
       Formula("offset + amplitude * sin(2 * pi * (x - x0) / period + phase)",
               {"offset", "amplitude", "period", "phase"}),
       4},
  };
  return formulas;
}

}  // namespace fastcurve::core

namespace fastcurve::formula {

bool follow_conventions(const Problem& problem, Numbers& values) {
  if (problem.named == nullptr) return false;
  const std::string& name = problem.named->name;
  bool changed = false;
  // Each change keeps the curve, and yields to `fixed` and `bounds`.
  const auto change = [&](bool is_due, std::initializer_list<std::pair<int, double>> entries) {
    for (const auto& [j, value] : entries) {
      const bool is_free = ((problem.linear | problem.nonlinear) & only(j)) != 0;
      is_due = is_due && (value == values[j] || (is_free && problem.allows(j, value)));
    }
    if (!is_due) return;
    for (const auto& [j, value] : entries) values[j] = value;
    changed = true;
  };
  const Numbers& v = values;
  if (name == "gaussian" || name == "lorentzian") {
    change(v[3] < 0.0, {{3, -v[3]}});
  } else if (name == "logistic" || name == "dose_response") {
    const int steepness = name == "logistic" ? 2 : 3;
    change(v[0] > v[1], {{0, v[1]}, {1, v[0]}, {steepness, -v[steepness]}});
  } else if (name == "sine") {
    change(v[2] < 0.0, {{1, -v[1]}, {2, -v[2]}, {3, -v[3]}});
    change(v[1] < 0.0, {{1, -v[1]}, {3, std::remainder(v[3] + kPi, 2.0 * kPi)}});
    change(std::abs(v[3]) > kPi, {{3, std::remainder(v[3], 2.0 * kPi)}});
  }
  return changed;
}

}  // namespace fastcurve::formula
