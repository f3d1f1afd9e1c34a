#include "fastcurve/core/segments.hpp"

#include "bindings.hpp"
#include "fastcurve/core/piecewise.hpp"

namespace fastcurve::bindings {

void register_segments(py::module_& module) {
  using core::SegmentsFit;
  module.attr("MOST_SEGMENTS") = core::kMostSegments;

  py::classh<SegmentsFit, core::Fit>(module, "SegmentsFit")
      .def(py::init([](const core::Fit& fit, const Doubles& knots, const Doubles& values,
                       const Doubles& profile) {
        return SegmentsFit(fit, to_vector(knots), to_vector(values), to_vector(profile));
      }))
      .def_property_readonly("knots", [](const SegmentsFit& fit) { return to_array(fit.knots()); })
      .def_property_readonly("values",
                             [](const SegmentsFit& fit) { return to_array(fit.values()); })
      .def_property_readonly("profile",
                             [](const SegmentsFit& fit) { return to_array(fit.profile()); })
      .def("breakpoint_intervals", [](const SegmentsFit& fit, double level) {
        std::vector<double> ends;
        for (const auto& [lower, upper] : fit.breakpoint_intervals(level)) {
          ends.insert(ends.end(), {lower, upper});
        }
        return to_array(ends);
      });

  module.def("slopes_of", [](const Doubles& knots, const Doubles& values) {
    return to_array(core::slopes_of(to_vector(knots), to_vector(values)));
  });
  module.def("intercepts_of", [](const Doubles& knots, const Doubles& values) {
    return to_array(core::intercepts_of(to_vector(knots), to_vector(values)));
  });

  module.def("fit_segments",
             [](const py::tuple& rows, int segments, const std::optional<Doubles>& breakpoints,
                std::int64_t min_points, bool robust, const py::object& x_value) {
               const core::Data data = to_data(rows);
               core::SegmentsOptions options{segments, std::nullopt, min_points};
               options.robust = robust;
               if (breakpoints) options.breakpoints = to_vector(*breakpoints);
               if (!x_value.is_none()) {
                 options.x_text = [&x_value](double x) {
                   const py::gil_scoped_acquire acquire;
                   return std::string(py::str(x_value(x)));
                 };
               }
               const auto fit = [&] { return core::fit_segments(data, options); };
               if (breakpoints) return without_gil(data.x.size, fit);
               const py::gil_scoped_release release;  // a search is long even on few rows
               return fit();
             });
}

}  // namespace fastcurve::bindings
