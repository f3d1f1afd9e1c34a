#include "fastcurve/core/fit.hpp"

#include "bindings.hpp"

namespace fastcurve::bindings {

void register_fit(py::module_& module) {
  using core::Fit;
  py::classh<Fit>(module, "Fit")
      .def_static("measure",
                  [](std::shared_ptr<const core::Curve> curve, const py::tuple& rows, double edf) {
                    const core::Data data = to_data(rows);
                    const auto statistics =
                        without_gil(data.x.size, [&] { return core::measure(*curve, data, edf); });
                    return Fit(std::move(curve), statistics);
                  })
      .def_property_readonly("curve", &Fit::curve)
      .def_property_readonly("n", [](const Fit& fit) { return fit.statistics().n; })
      .def_property_readonly("rss", [](const Fit& fit) { return fit.statistics().rss; });
}

}  // namespace fastcurve::bindings
