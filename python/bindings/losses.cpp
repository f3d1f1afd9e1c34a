#include "bindings.hpp"
#include "fastcurve/core/fit.hpp"

namespace fastcurve::bindings {

void register_losses(py::module_& module) {
  using core::Reweighting;
  using core::Robustness;
  py::classh<Robustness>(module, "Robustness")
      .def(py::init<double, double, std::shared_ptr<const core::Curve>, std::int64_t>())
      .def_readonly("reach", &Robustness::reach)
      .def_readonly("rounding", &Robustness::rounding)
      .def_readonly("misfit", &Robustness::misfit)
      .def_readonly("outliers", &Robustness::outliers);

  py::classh<Reweighting>(module, "Reweighting")
      .def(py::init<std::optional<Robustness>, std::optional<double>>())
      .def_readonly("robustness", &Reweighting::robustness)
      .def_readonly("quantile", &Reweighting::quantile);
}

}  // namespace fastcurve::bindings
