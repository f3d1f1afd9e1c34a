#include "shapes.hpp"

#include "fastcurve/core/cyclic.hpp"

namespace fastcurve::bindings {

void read_shape(const py::tuple& known, core::ShapeOptions& options) {
  if (known.empty()) return;
  options.direction = static_cast<core::Direction>(known[0].cast<int>());
  options.curvature = static_cast<core::Curvature>(known[1].cast<int>());
  options.bounds = to_interval(known[2].cast<Pair>());
  options.period = known[3].cast<std::optional<double>>();
  options.season = known[4].cast<std::optional<double>>();
}

void register_shapes(py::module_& module) {
  using core::CyclicCurve;
  py::classh<CyclicCurve, core::Curve>(module, "CyclicCurve")
      .def(py::init([](double start, double period, CyclicCurve::Part cycle,
                       CyclicCurve::Part trend, const Pair& domain) {
        return CyclicCurve({start, period}, std::move(cycle), std::move(trend),
                           to_interval(domain));
      }))
      .def_property_readonly("period",
                             [](const CyclicCurve& curve) { return curve.phase().period(); })
      .def_property_readonly("trend", &CyclicCurve::trend)
      .def("state", [](const CyclicCurve& curve) {
        const auto state_of = [](const CyclicCurve::Part& part) -> py::object {
          if (!part) return py::none();
          return py::cast(part).attr("state")();
        };
        return py::dict("form"_a = "cyclic", "start"_a = curve.phase().start(),
                        "period"_a = curve.phase().period(), "cycle"_a = state_of(curve.cycle()),
                        "trend"_a = state_of(curve.trend()), "domain"_a = to_pair(curve.domain()));
      });
  module.def("trend_of", &core::trend_of);
  module.def("season_of", &core::season_of);
}

}  // namespace fastcurve::bindings
