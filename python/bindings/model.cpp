#include "model.hpp"

#include <memory>

namespace fastcurve::bindings {
namespace {

/// Options are copied and dropped without the GIL, which pybind11's own wrapper would take for each
/// copy, in ways that abort a daemon thread at exit.
std::function<std::string(double)> to_writer(py::handle function) {
  const auto drop = [](PyObject* last) {
    if (Py_IsInitialized() != 0) with_gil([last] { Py_DECREF(last); });
  };
  const std::shared_ptr<PyObject> held(function.inc_ref().ptr(), drop);
  return [held](double x) {
    return with_gil([&] { return py::handle(held.get())(x).cast<std::string>(); });
  };
}

}  // namespace

void read_shared(const py::tuple& shared, core::FitOptions& options) {
  options.robust = shared[0].cast<bool>();
  options.quantile = shared[1].cast<std::optional<double>>();
  options.noise = static_cast<core::NoiseMode>(shared[2].cast<int>());
  if (!shared[3].is_none()) options.x_text = to_writer(shared[3]);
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
