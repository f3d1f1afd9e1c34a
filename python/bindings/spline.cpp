#include "fastcurve/core/spline_parts.hpp"
#include "model.hpp"
#include "shapes.hpp"

namespace fastcurve::bindings {
namespace {

using core::LocalPenalty;
using core::Smoothing;
using core::SplineFit;
using core::SplineModel;

void register_smoothing(py::module_& module) {
  py::classh<Smoothing>(module, "Smoothing")
      .def(py::init<double>())
      .def(py::init(
          [](double number, int order, bool by_rank, const Doubles& x, const Doubles& log2_lambda) {
            Smoothing smoothing(number);
            smoothing.local = std::make_shared<LocalPenalty>(
                LocalPenalty{order, by_rank, to_vector(x), to_vector(log2_lambda)});
            return smoothing;
          }))
      .def_property_readonly("number", [](const Smoothing& self) -> double { return self; })
      .def_property_readonly("local", [](const Smoothing& self) -> py::object {
        if (!self.local) return py::none();
        const auto& [order, by_rank, x, log2_lambda] = *self.local;
        return py::make_tuple(order, by_rank, to_array(x), to_array(log2_lambda));
      });
  py::implicitly_convertible<py::float_, Smoothing>();
}

void register_parts(py::module_& module) {
  module.def("summarise_part", [](const Doubles& request, const py::tuple& rows) {
    const core::Data data = to_data(rows);
    const core::Packed asked = to_vector(request);
    return to_array(without_gil(data.x.size, [&] { return core::summarise_part(asked, data); }));
  });
  module.def("merge_parts", [](const Doubles& request, const std::vector<Doubles>& summaries) {
    const core::Packed asked = to_vector(request);
    std::vector<core::Packed> parts(summaries.size());
    std::transform(summaries.begin(), summaries.end(), parts.begin(), to_vector);
    return to_array(without_gil(SIZE_MAX, [&] { return core::merge_parts(asked, parts); }));
  });
  module.def("fit_spline_parts",
             [](const py::function& pass, const std::string& weighting, const SplineModel& model) {
               const auto call = [&](const core::Packed& request) {
                 return to_vector(pass(to_array(request)).cast<Doubles>());
               };
               return fit_spline_parts(call, to_weighting(weighting), model.options());
             });
}

}  // namespace

void register_spline(py::module_& module) {
  module.attr("MOST_KNOTS") = core::kMostKnots;
  register_smoothing(module);
  py::classh<SplineModel, core::Model>(module, "SplineModel")
      .def(py::init([](const py::tuple& shared, const py::tuple& shape, int degree,
                       const std::optional<Doubles>& knots, std::optional<int> count,
                       std::optional<Smoothing> smoothing, std::optional<double> edf) {
        core::SplineOptions options;
        read_shared(shared, options);
        read_shape(shape, options);
        options.degree = degree;
        if (knots) options.knots = to_vector(*knots);
        options.knot_count = count;
        options.smoothing = std::move(smoothing);
        options.edf = edf;
        return new SplineModel(std::move(options));
      }));

  py::classh<SplineFit, core::Fit>(module, "SplineFit")
      .def(py::init([](const core::Fit& fit, const Doubles& knots, const Doubles& coef,
                       const Smoothing& smoothing, const Pair& bounds) {
        return SplineFit(fit, to_vector(knots), to_vector(coef), smoothing, to_interval(bounds));
      }))
      .def_property_readonly("bounds", [](const SplineFit& fit) { return to_pair(fit.bounds()); })
      .def_property_readonly("degree", &SplineFit::degree)
      .def_property_readonly("smoothing", &SplineFit::smoothing)
      .def_property_readonly("knots", [](const SplineFit& fit) { return to_array(fit.knots()); })
      .def_property_readonly("coef", [](const SplineFit& fit) { return to_array(fit.coef()); });

  register_parts(module);
}

}  // namespace fastcurve::bindings
