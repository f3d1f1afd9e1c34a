#include <pybind11/functional.h>

#include "bindings.hpp"
#include "fastcurve/core/spline_parts.hpp"

namespace fastcurve::bindings {
namespace {

using core::SplineFit;
using core::SplineOptions;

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
  module.def("fit_spline_parts", [](const py::function& pass, const std::string& weighting,
                                    const SplineOptions& options) {
    const auto call = [&](const core::Packed& request) {
      return to_vector(pass(to_array(request)).cast<Doubles>());
    };
    return fit_spline_parts(call, to_weighting(weighting), options);
  });
}

}  // namespace

void register_spline(py::module_& module) {
  module.attr("MOST_KNOTS") = core::kMostKnots;
  py::classh<SplineOptions>(module, "SplineOptions")
      .def(py::init([](int degree, const std::optional<Doubles>& knots, std::optional<int> count,
                       std::optional<double> smoothing, std::optional<double> edf,
                       std::function<std::string(double)> x_text) {
        SplineOptions options{degree, {}, count, smoothing, edf, std::move(x_text)};
        if (knots) options.knots = to_vector(*knots);
        check_spline_options(options);
        return options;
      }));

  py::classh<SplineFit, core::Fit>(module, "SplineFit")
      .def(py::init(
          [](const core::Fit& fit, const Doubles& knots, const Doubles& coef, double smoothing) {
            return SplineFit(fit, to_vector(knots), to_vector(coef), smoothing);
          }))
      .def_property_readonly("degree", &SplineFit::degree)
      .def_property_readonly("smoothing", &SplineFit::smoothing)
      .def_property_readonly("knots", [](const SplineFit& fit) { return to_array(fit.knots()); })
      .def_property_readonly("coef", [](const SplineFit& fit) { return to_array(fit.coef()); });

  module.def("fit_spline", [](const py::tuple& rows, SplineOptions options, bool robust) {
    options.robust = robust;
    const core::Data data = to_data(rows);
    return without_gil(data.x.size, [&] { return core::fit_spline(data, options); });
  });
  register_parts(module);
}

}  // namespace fastcurve::bindings
