#include "bindings.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "fastcurve/core/polynomial.hpp"

namespace fastcurve::bindings {

void register_curves(py::module_& module) {
  using core::Curve;
  py::classh<Curve>(module, "Curve")
      .def("at", &Curve::operator())
      .def("evaluate",
           [](const Curve& curve, const Doubles& x) {
             py::array_t<double> values = empty_like(x);
             double* out = values.mutable_data();
             const auto n = static_cast<std::size_t>(x.size());
             without_gil(n, [&, in = x.data()] { curve.evaluate(in, n, out); });
             return values;
           })
      .def_property_readonly("domain", [](const Curve& curve) {
        return py::make_tuple(curve.domain().lower, curve.domain().upper);
      });

  py::classh<core::PiecewisePolynomial, Curve>(module, "PiecewisePolynomial")
      .def_static("through",
                  [](const Doubles& knots, const Doubles& values, double lower, double upper) {
                    return core::PiecewisePolynomial(
                        core::join_vertices(to_vector(knots), to_vector(values)), {lower, upper});
                  });
}

}  // namespace fastcurve::bindings
