#include "fastcurve/core/answers.hpp"

#include "bindings.hpp"

namespace fastcurve::bindings {

void register_answers(py::module_& module) {
  using core::Fit;
  using Range = std::optional<Pair>;
  const auto or_domain = [](const Range& within, const Fit& fit) {
    return within ? to_interval(*within) : fit.curve()->domain();
  };

  module.def("two_sided_p", [](const Doubles& t, const Doubles& freedom) {
    if (t.size() != freedom.size()) throw py::value_error("t and freedom must have the same size");
    return map_array(t, [each = freedom.data()](const double* in, std::size_t n, double* out) {
      core::two_sided_p(in, each, n, out);
    });
  });
  module.def("pvalues", [](const Fit& fit) { return to_array(core::pvalues(fit)); });
  module.def("derivative", &core::derivative);
  module.def("peaks",
             [](const Fit& fit, double level) { return to_array(core::peaks(fit, level)); });
  module.def("troughs",
             [](const Fit& fit, double level) { return to_array(core::troughs(fit, level)); });
  module.def("inverse", [=](const Fit& fit, const Doubles& y, const Range& within, bool nan) {
    const core::Outside outside = nan ? core::Outside::nan : core::Outside::raise;
    return map_array(y, [&](const double* in, std::size_t n, double* out) {
      core::inverse(fit, in, n, or_domain(within, fit), outside, out);
    });
  });
  module.def(
      "inverse_interval", [=](const Fit& fit, const Doubles& y, double level, double replicates,
                              const Range& within, const std::string& name, py::handle values) {
        const core::Weighting weighting = to_weighting(name);
        const core::Column spread = to_column(values);
        py::array_t<double> upper(shape_of(y));
        py::object lower = map_array(
            y, [&, high = upper.mutable_data()](const double* in, std::size_t n, double* low) {
              core::inverse_interval(fit, in, n, level, replicates, weighting, spread,
                                     or_domain(within, fit), low, high);
            });
        return py::make_tuple(std::move(lower), float_if_0d(std::move(upper)));
      });
}

}  // namespace fastcurve::bindings
