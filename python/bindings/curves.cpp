#include "bindings.hpp"
#include "fastcurve/core/piecewise.hpp"
#include "fastcurve/core/polynomial.hpp"
#include "fastcurve/core/residuals.hpp"

namespace fastcurve::bindings {
namespace {

std::size_t common_size(const Doubles& x, const Doubles& y) {
  if (x.size() != y.size()) throw py::value_error("x and y must have the same size");
  return static_cast<std::size_t>(x.size());
}

using Within = std::optional<Pair>;

core::Interval range(const core::Curve& curve, const Within& within) {
  return within ? to_interval(*within) : curve.domain();
}

}  // namespace

void register_answers(py::module_& module);

void register_curves(py::module_& module) {
  using core::Curve;
  using core::PiecewisePolynomial;
  using core::Polynomial;

  py::classh<Curve>(module, "Curve")
      .def("at", &Curve::operator())
      .def("evaluate",
           [](const Curve& curve, const Doubles& x) {
             return map_array(x, [&](const double* in, std::size_t n, double* out) {
               curve.evaluate(in, n, out);
             });
           })
      .def("residuals",
           [](const Curve& curve, const Doubles& x, const Doubles& y) {
             return map_array(
                 y, [&, n = common_size(x, y)](const double* in, std::size_t, double* out) {
                   core::residuals(curve, x.data(), in, n, out);
                 });
           })
      .def("derivative", &Curve::derivative)
      .def("integral", &Curve::integral)
      .def("solve",
           [](const Curve& curve, double y, const Within& within) {
             return to_array(curve.solve(y, range(curve, within)));
           })
      .def("turning_points",
           [](const Curve& curve, const Pair& within) {
             return to_array(curve.turning_points(to_interval(within)));
           })
      .def("inverse",
           [](const Curve& curve, const Doubles& y, const Within& within, bool nan) {
             const core::Outside outside = nan ? core::Outside::nan : core::Outside::raise;
             return map_array(y, [&](const double* in, std::size_t n, double* out) {
               curve.inverse(in, n, range(curve, within), out, {outside, nullptr});
             });
           })
      .def_property_readonly("domain", [](const Curve& curve) { return to_pair(curve.domain()); });

  py::classh<Polynomial, Curve>(module, "Polynomial")
      .def(py::init([](const Doubles& nodes, const Doubles& scales, const Doubles& coef, int order,
                       const Pair& domain) {
             return Polynomial({to_vector(nodes), to_vector(scales)}, to_vector(coef),
                               to_interval(domain), order);
           }),
           "nodes"_a, "scales"_a, "coef"_a, "order"_a, "domain"_a)
      .def("state", [](const Polynomial& curve) {
        return py::dict("form"_a = "newton", "nodes"_a = curve.basis().nodes,
                        "scales"_a = curve.basis().scales, "coef"_a = curve.newton_coef(),
                        "order"_a = curve.order(), "domain"_a = to_pair(curve.domain()));
      });

  py::classh<PiecewisePolynomial, Curve>(module, "PiecewisePolynomial")
      .def(py::init([](int degree, const Doubles& breaks, const Doubles& origins,
                       const Doubles& coef, double scale, const Pair& domain) {
             return PiecewisePolynomial(
                 {degree, to_vector(breaks), to_vector(origins), to_vector(coef), scale},
                 to_interval(domain));
           }),
           "degree"_a, "breaks"_a, "origins"_a, "coef"_a, "scale"_a, "domain"_a)
      .def("state",
           [](const PiecewisePolynomial& curve) {
             const core::Pieces& pieces = curve.pieces();
             return py::dict("form"_a = "pieces", "degree"_a = pieces.degree,
                             "breaks"_a = pieces.breaks, "origins"_a = pieces.origins,
                             "coef"_a = pieces.coef, "scale"_a = pieces.scale,
                             "domain"_a = to_pair(curve.domain()));
           })
      .def("piece_errors",
           [](const PiecewisePolynomial& curve, const Doubles& x, const Doubles& y) {
             const std::size_t n = common_size(x, y);
             return to_array(
                 without_gil(n, [&] { return core::piece_errors(curve, x.data(), y.data(), n); }));
           })
      .def_static("through", [](const Doubles& knots, const Doubles& values, const Pair& domain) {
        return PiecewisePolynomial(core::join_vertices(to_vector(knots), to_vector(values)),
                                   to_interval(domain));
      });

  register_answers(module);
}

}  // namespace fastcurve::bindings
