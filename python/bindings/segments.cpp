#include "fastcurve/core/segments.hpp"

#include "fastcurve/core/piecewise.hpp"
#include "model.hpp"

namespace fastcurve::bindings {

void register_segments(py::module_& module) {
  using core::SegmentsFit;
  module.attr("MOST_SEGMENTS") = core::kMostSegments;
  module.attr("MOST_LEVELS") = core::kMostLevels;

  py::classh<SegmentsFit, core::Fit>(module, "SegmentsFit")
      .def(py::init([](const core::Fit& fit, const Doubles& knots, const Doubles& values,
                       const Doubles& profile, int form) {
        return SegmentsFit(fit, to_vector(knots), to_vector(values), to_vector(profile),
                           static_cast<core::SegmentsForm>(form));
      }))
      .def_property_readonly("knots", [](const SegmentsFit& fit) { return to_array(fit.knots()); })
      .def_property_readonly("values",
                             [](const SegmentsFit& fit) { return to_array(fit.values()); })
      .def_property_readonly("form",
                             [](const SegmentsFit& fit) { return static_cast<int>(fit.form()); })
      .def_property_readonly("jumps", [](const SegmentsFit& fit) { return to_array(fit.jumps()); })
      .def_property_readonly("levels",
                             [](const SegmentsFit& fit) { return to_array(fit.levels()); })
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

  py::classh<core::SegmentsModel, core::Model>(module, "SegmentsModel")
      .def(py::init([](const py::tuple& shared, int segments,
                       const std::optional<Doubles>& breakpoints, std::int64_t min_points,
                       bool jumps, int degree) {
        core::SegmentsOptions options;
        read_shared(shared, options);
        options.segments = segments;
        if (breakpoints) options.breakpoints = to_vector(*breakpoints);
        options.min_points = min_points;
        options.jumps = jumps;
        options.degree = degree;
        return new core::SegmentsModel(std::move(options));
      }));
}

}  // namespace fastcurve::bindings
