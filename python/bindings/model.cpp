#include "model.hpp"

#include <pybind11/functional.h>

namespace fastcurve::bindings {

void read_shared(const py::tuple& shared, core::FitOptions& options) {
  options.robust = shared[0].cast<bool>();
  options.quantile = shared[1].cast<std::optional<double>>();
  options.noise = static_cast<core::NoiseMode>(shared[2].cast<int>());
  if (!shared[3].is_none()) options.x_text = shared[3].cast<std::function<std::string(double)>>();
}

void register_model(py::module_& module) {
  py::classh<core::Model>(module, "Model")
      .def("fit", [](const core::Model& model, const py::tuple& rows) {
        constexpr double kNanosecondsPerRow = 10.0;  // what `without_gil` takes a row to cost
        const core::Data data = to_data(rows);
        const auto cost =
            static_cast<std::size_t>(model.nanoseconds(data.x.size) / kNanosecondsPerRow);
        return without_gil(cost, [&] { return core::fit(model, data); });
      });
}

}  // namespace fastcurve::bindings
