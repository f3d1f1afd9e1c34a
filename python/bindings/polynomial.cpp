#include "bindings.hpp"
#include "fastcurve/core/curve_fitting.hpp"

namespace fastcurve::bindings {

void register_polynomial(py::module_& module) {
  using core::CurveFitting;
  using core::PolynomialFit;

  module.attr("MAX_DEGREE") = core::kMaxDegree;

  py::classh<PolynomialFit, core::Fit>(module, "PolynomialFit")
      .def_property_readonly("degree", &PolynomialFit::degree)
      .def_property_readonly("ridge", &PolynomialFit::ridge)
      .def_property_readonly("coef", [](const PolynomialFit& fit) { return to_array(fit.coef()); });

  py::classh<CurveFitting>(module, "CurveFitting")
      .def(py::init<int>())
      .def_property_readonly("degree", &CurveFitting::degree)
      .def_property_readonly("fit", &CurveFitting::fit)
      .def("MAP", [](CurveFitting& fitting, const py::tuple& rows, double lambda) {
        core::Data data = to_data(rows);
        data.y_name = "t";
        // Other threads may use `fitting` while the GIL is released, so the work is on a copy.
        CurveFitting next = fitting;
        without_gil(data.x.size, [&] { next.MAP(data, lambda); });
        fitting = next;
      });

  module.def("fit_polynomial", [](const py::tuple& rows, int degree, double ridge) {
    const core::Data data = to_data(rows);
    CurveFitting fitting(degree);
    without_gil(data.x.size, [&] { fitting.MAP(data, ridge); });
    return fitting.fit();
  });
}

}  // namespace fastcurve::bindings
