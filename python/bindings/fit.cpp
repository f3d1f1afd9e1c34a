#include "fastcurve/core/fit.hpp"

#include "bindings.hpp"

namespace fastcurve::bindings {
namespace {

using core::Fit;
using core::Statistics;
using SharedCurve = std::shared_ptr<const core::Curve>;

/// band(x, n, lower, upper) fills two arrays in the shape of x.
template <class Band>
py::tuple two_arrays(const Doubles& x, const Band& band) {
  py::array_t<double> upper(shape_of(x));
  const auto fill = [&, out = upper.mutable_data()](const double* in, std::size_t n,
                                                    double* lower) { band(in, n, lower, out); };
  py::object lower = map_array(x, fill);
  return py::make_tuple(std::move(lower), float_if_0d(std::move(upper)));
}

template <class Field>
auto statistic(Field Statistics::* field) {
  return [field](const Fit& fit) { return fit.statistics().*field; };
}

SharedCurve required(SharedCurve curve) {
  if (!curve) throw py::type_error("a curve is required");
  return curve;
}

}  // namespace

void register_fit(py::module_& module) {
  using core::NoiseModel;
  py::classh<NoiseModel>(module, "NoiseModel")
      .def(py::init([](double correlation, bool ignores_weights, bool uneven, SharedCurve level,
                       const Doubles& mixing, SharedCurve gain, double freedom) {
        return NoiseModel{correlation,       ignores_weights, uneven, std::move(level),
                          to_vector(mixing), std::move(gain), freedom};
      }))
      .def_readonly("correlation", &NoiseModel::correlation)
      .def_readonly("ignores_weights", &NoiseModel::ignores_weights)
      .def_readonly("uneven", &NoiseModel::uneven)
      .def_readonly("level", &NoiseModel::level)
      .def_property_readonly("mixing",
                             [](const NoiseModel& noise) { return to_array(noise.mixing); })
      .def_readonly("gain", &NoiseModel::gain)
      .def_readonly("freedom", &NoiseModel::freedom)
      .def_property_readonly("is_textbook", &NoiseModel::is_textbook);

  py::classh<core::Uncertainty>(module, "Uncertainty")
      .def(py::init([](const std::vector<SharedCurve>& components, const Doubles& errors,
                       const Doubles& covariance, const std::optional<NoiseModel>& noise) {
        for (const SharedCurve& curve : components) required(curve);
        core::Uncertainty result{components, to_vector(errors), to_vector(covariance)};
        if (noise) result.noise = *noise;
        const std::size_t entries = result.noise.mixing.size();
        if (entries != 0 && entries != components.size() * components.size()) {
          throw py::value_error("the noise does not match the components");
        }
        return result;
      }));

  py::classh<Fit>(module, "Fit")
      .def(py::init([](SharedCurve curve, const std::optional<core::Uncertainty>& uncertainty,
                       const core::Reweighting& reweighting, std::int64_t n, double rss, double edf,
                       double residual_std, double r_squared, const std::string& weighting) {
             std::function<core::Uncertainty()> given;
             if (uncertainty) given = [value = *uncertainty] { return value; };
             return Fit(required(std::move(curve)),
                        {n, rss, edf, residual_std, r_squared, to_weighting(weighting)}, given,
                        reweighting);
           }),
           "curve"_a, "uncertainty"_a, "reweighting"_a, "n"_a, "rss"_a, "edf"_a, "residual_std"_a,
           "r_squared"_a, "weighting"_a)
      .def_static("measure",
                  [](const SharedCurve& curve, const py::tuple& rows, double edf) {
                    const core::Data data = to_data(rows);
                    return Fit(required(curve), without_gil(data.x.size, [&] {
                                 return core::measure(*curve, data, edf);
                               }));
                  })
      .def_property_readonly("curve", &Fit::curve)
      .def_property_readonly("n", statistic(&Statistics::n))
      .def_property_readonly("rss", statistic(&Statistics::rss))
      .def_property_readonly("edf", statistic(&Statistics::edf))
      .def_property_readonly("residual_std", statistic(&Statistics::residual_std))
      .def_property_readonly("r_squared", statistic(&Statistics::r_squared))
      .def_property_readonly(
          "weighting", [](const Fit& fit) { return weighting_name(fit.statistics().weighting); })
      .def_property_readonly("components",
                             [](const Fit& fit) { return fit.uncertainty().components; })
      .def_property_readonly(
          "standard_errors",
          [](const Fit& fit) { return to_array(fit.uncertainty().standard_errors); })
      .def_property_readonly("covariance",
                             [](const Fit& fit) { return to_array(fit.uncertainty().covariance); })
      .def_property_readonly("reweighting", [](const Fit& fit) { return fit.reweighting(); })
      .def("is_outlier",
           [](const Fit& fit, const py::tuple& rows) {
             const core::Data data = to_data(rows);
             py::array_t<bool> marks(static_cast<py::ssize_t>(data.x.size));
             without_gil(data.x.size,
                         [&, out = marks.mutable_data()] { fit.find_outliers(data, out); });
             return marks;
           })
      .def_property_readonly("noise", [](const Fit& fit) { return fit.noise(); })
      .def("noise_std",
           [](const Fit& fit, const Doubles& x) {
             return map_array(x, [&](const double* in, std::size_t n, double* out) {
               fit.noise_std(in, n, out);
             });
           })
      .def_property_readonly("freedom", &Fit::freedom)
      .def("critical_value", &Fit::critical_value)
      .def("confidence_band",
           [](const Fit& fit, const Doubles& x, double level) {
             return two_arrays(x,
                               [&](const double* in, std::size_t n, double* lower, double* upper) {
                                 fit.confidence_band(in, n, level, lower, upper);
                               });
           })
      .def("prediction_band", [](const Fit& fit, const Doubles& x, double level,
                                 const std::string& name, py::handle values) {
        const core::Weighting weighting = to_weighting(name);
        const core::Column spread = to_column(values);
        return two_arrays(x, [&](const double* in, std::size_t n, double* lower, double* upper) {
          fit.prediction_band(in, n, level, weighting, spread, lower, upper);
        });
      });
}

}  // namespace fastcurve::bindings
