#include "fastcurve/core/formula_fit.hpp"
#include "model.hpp"

namespace fastcurve::bindings {

void register_formula(py::module_& module) {
  using core::Formula;
  using core::FormulaCurve;
  using core::FormulaFit;
  using Names = std::vector<std::string>;
  using ByName = std::map<std::string, double>;

  py::classh<Formula>(module, "Formula")
      .def(py::init<std::string, Names>())
      .def_property_readonly("text", &Formula::text)
      .def_property_readonly("names", &Formula::names)
      .def("tokens", &Formula::tokens);

  module.def("named_formulas", [] {
    py::dict formulas;
    for (const auto& [name, formula, count] : core::named_formulas()) {
      formulas[py::str(name)] = py::make_tuple(formula, count);
    }
    return formulas;
  });

  py::classh<FormulaCurve, core::Curve>(module, "FormulaCurve")
      .def(py::init([](const Formula& formula, const Doubles& values, const Pair& domain,
                       const Doubles& direction, int order) {
        return FormulaCurve(formula, to_vector(values), to_interval(domain), to_vector(direction),
                            order);
      }))
      .def_property_readonly("formula", &FormulaCurve::formula)
      .def_property_readonly("values", &FormulaCurve::values)
      .def("state", [](const FormulaCurve& curve) {
        return py::dict("form"_a = "formula", "text"_a = curve.formula().text(),
                        "names"_a = curve.formula().names(), "values"_a = curve.values(),
                        "direction"_a = curve.direction(), "order"_a = curve.order(),
                        "domain"_a = to_pair(curve.domain()));
      });

  py::classh<FormulaFit, core::Fit>(module, "FormulaFit")
      .def(py::init([](const core::Fit& fit, const std::vector<int>& codes) {
        std::vector<core::ParameterState> states;
        states.reserve(codes.size());
        for (const int code : codes) states.push_back(static_cast<core::ParameterState>(code));
        return FormulaFit(fit, std::move(states));
      }))
      .def_property_readonly("formula", &FormulaFit::formula)
      .def_property_readonly("states",
                             [](const FormulaFit& fit) {
                               py::list codes;
                               for (const auto state : fit.states())
                                 codes.append(static_cast<int>(state));
                               return codes;
                             })
      .def("params", [](const FormulaFit& fit) {
        const Names& names = fit.formula_curve().formula().names();
        const std::vector<double> values = fit.parameters();
        py::dict params;
        for (std::size_t j = 0; j < values.size(); ++j) params[py::str(names[j])] = values[j];
        return params;
      });

  py::classh<core::FormulaModel, core::Model>(module, "FormulaModel")
      .def(py::init([](const py::tuple& shared, const Formula& formula, ByName start,
                       const std::map<std::string, Pair>& bounds, ByName fixed) {
        core::FormulaOptions options;
        read_shared(shared, options);
        options.start = std::move(start);
        for (const auto& [name, ends] : bounds) options.bounds[name] = to_interval(ends);
        options.fixed = std::move(fixed);
        return new core::FormulaModel(formula, std::move(options));
      }));
}

}  // namespace fastcurve::bindings
