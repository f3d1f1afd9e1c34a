#include <utility>

#include "fastcurve/core/formula_fit.hpp"
#include "formula/tokens.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {

FormulaFit::FormulaFit(Fit fit, std::vector<ParameterState> states)
    : Fit(std::move(fit)), states_(std::move(states)) {
  const auto* own = dynamic_cast<const FormulaCurve*>(curve().get());
  if (own == nullptr || own->order() != 0 || !own->direction().empty() ||
      states_.size() > own->formula().names().size()) {
    refuse("the fit of a formula needs that formula's curve, with a value for each parameter");
  }
}

std::vector<double> FormulaFit::parameters() const {
  std::vector<double> values = formula_curve().values();
  values.resize(states_.size());
  return values;
}

std::vector<std::string> FormulaFit::parameter_names() const {
  const std::string* const names = formula_curve().formula().names().data();
  return {names, names + states_.size()};
}

std::string FormulaFit::formula() const {
  const std::string& text = formula_curve().formula().text();
  const std::vector<std::string>& names = formula_curve().formula().names();
  const std::vector<double> values = formula_curve().values();
  std::string result;
  std::size_t copied = 0;
  for (const formula::Token& token : formula::tokenize(text)) {
    for (std::size_t j = states_.size(); j < names.size(); ++j) {
      if (token.text != names[j]) continue;
      const auto begin = static_cast<std::size_t>(&token.text.front() - text.data());
      result += text.substr(copied, begin - copied);
      result += values[j] < 0.0 ? "(" + to_text(values[j]) + ")" : to_text(values[j]);
      copied = begin + token.text.size();
    }
  }
  return result + text.substr(copied);
}

}  // namespace fastcurve::core
