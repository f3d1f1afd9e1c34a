#include <pybind11/functional.h>

#include "bindings.hpp"
#include "fastcurve/core/spline_parts.hpp"

namespace fastcurve::bindings {
namespace {

using core::SplineFit;
using core::SplineOptions;

/// The array that work(data) returns.
template <class Work>
py::array_t<double> of_part(const py::tuple& rows, const Work& work) {
  const core::Data data = to_data(rows);
  return to_array(without_gil(data.x.size, [&] { return work(data); }));
}

std::vector<std::vector<double>> to_vectors(const std::vector<Doubles>& arrays) {
  std::vector<std::vector<double>> vectors(arrays.size());
  std::transform(arrays.begin(), arrays.end(), vectors.begin(), to_vector);
  return vectors;
}

void register_parts(py::module_& module) {
  module.def("survey_part", [](const py::tuple& rows) { return of_part(rows, core::survey_part); });
  module.def("merge_surveys", [](const std::vector<Doubles>& parts) {
    return to_array(core::merge_surveys(to_vectors(parts)));
  });
  module.def("distinct_quantiles", [](const py::tuple& rows, std::size_t count) {
    return of_part(rows,
                   [&](const core::Data& data) { return core::distinct_quantiles(data, count); });
  });
  module.def("factor_part",
             [](const py::tuple& rows, const Doubles& whole, const Doubles& edges, int degree) {
               return of_part(rows, [degree, survey = to_vector(whole),
                                     at = to_vector(edges)](const core::Data& data) {
                 return factor_part(data, survey, at, degree);
               });
             });
  module.def("merge_factors", [](const std::vector<Doubles>& parts, int degree) {
    return to_array(core::merge_factors(to_vectors(parts), degree));
  });
  module.def("fit_spline_parts",
             [](const Doubles& whole, const std::string& weighting, const Doubles& sample,
                const py::function& factors, const SplineOptions& options) {
               const auto call = [&](const std::vector<double>& edges) {
                 return to_vector(factors(to_array(edges)).cast<Doubles>());
               };
               return fit_spline_parts(to_vector(whole), to_weighting(weighting), to_column(sample),
                                       call, options);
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
      }))
      .def_readonly("degree", &SplineOptions::degree)
      .def_readonly("knot_count", &SplineOptions::knot_count)
      .def_readonly("edf", &SplineOptions::edf);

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
