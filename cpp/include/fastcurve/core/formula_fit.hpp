// Least squares for any formula, with no need of starting values.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "fastcurve/core/formula.hpp"
#include "fastcurve/core/model.hpp"

namespace fastcurve::formula {
struct Problem;
}

namespace fastcurve::core {

/// Each by name, for any of the parameters.
struct FormulaOptions : FitOptions {
  /// With a start for every parameter that is not fixed, there is no search unless it leads
  /// nowhere.
  std::map<std::string, double> start;
  /// Either end may be infinite.
  std::map<std::string, Interval> bounds;
  std::map<std::string, double> fixed;
};

/// A formula that is known by a name. Its first `parameters` names are fitted; one more, x0, is the
/// least x of the data.
struct NamedFormula {
  std::string name;
  Formula formula;
  std::size_t parameters;
};

const std::vector<NamedFormula>& named_formulas();

enum class ParameterState { free, fixed, at_bound };

/// A fixed parameter has the standard error 0, and one that the data cannot determine infinity.
class FormulaFit : public Fit {
 public:
  /// The curve must be a FormulaCurve. Parameters beyond `states` are constants.
  FormulaFit(Fit fit, std::vector<ParameterState> states);

  std::vector<double> parameters() const override;
  std::vector<std::string> parameter_names() const override;
  const std::vector<ParameterState>& states() const { return states_; }

  /// The text, with its constants written out.
  std::string formula() const;
  const FormulaCurve& formula_curve() const { return static_cast<const FormulaCurve&>(*curve()); }

 private:
  std::vector<ParameterState> states_;
};

class FormulaModel final : public Model {
 public:
  /// `model` is a formula, or the name of one of `named_formulas`.
  explicit FormulaModel(const std::string& model, FormulaOptions options = {});
  explicit FormulaModel(const Formula& formula, FormulaOptions options = {});

  const FitOptions& options() const override { return options_; }
  Flexibility flexibility() const override { return Flexibility::global; }
  double nanoseconds(std::size_t rows) const override;
  std::vector<std::string> parameter_names() const override;
  std::unique_ptr<Plan> plan(const Data& data) const override;
  std::shared_ptr<Fit> least_squares(const Data& data) const override;

 private:
  FormulaOptions options_;
  std::shared_ptr<const formula::Problem> problem_;
};

}  // namespace fastcurve::core
