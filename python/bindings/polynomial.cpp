#include "fastcurve/core/curve_fitting.hpp"
#include "model.hpp"

namespace fastcurve::bindings {
namespace {

using core::CurveFitting;
using core::PolynomialFit;
using core::PolynomialModel;
using core::SummaryState;

/// work(fresh, data) on a new instance. Other threads may use the caller's while the GIL is
/// released.
template <class Work>
CurveFitting on_fresh(const CurveFitting& like, const py::tuple& rows, const char* y_name,
                      const Work& work) {
  core::Data data = to_data(rows);
  data.y_name = y_name;
  CurveFitting fresh(like.degree(), like.noise());
  without_gil(data.x.size, [&] { work(fresh, data); });
  return fresh;
}

void register_state(py::module_& module) {
  py::classh<SummaryState>(module, "SummaryState")
      .def(
          py::init([](const Doubles& nodes, const Doubles& weights, const Doubles& scales,
                      const Doubles& A, const Doubles& solution, const Doubles& rss, std::int64_t n,
                      const Pair& domain, const std::string& weighting, const Doubles& residuals) {
            return SummaryState{to_vector(nodes),
                                to_vector(weights),
                                to_vector(scales),
                                to_vector(A),
                                to_vector(solution),
                                to_vector(rss),
                                n,
                                to_interval(domain),
                                to_weighting(weighting),
                                to_vector(residuals)};
          }),
          "nodes"_a, "weights"_a, "scales"_a, "A"_a, "solution"_a, "rss"_a, "n"_a, "domain"_a,
          "weighting"_a, "residuals"_a)
      .def("state", [](const SummaryState& state) {
        return py::dict("nodes"_a = state.nodes, "weights"_a = state.weights,
                        "scales"_a = state.scales, "A"_a = state.A, "solution"_a = state.solution,
                        "rss"_a = state.rss, "n"_a = state.n, "domain"_a = to_pair(state.domain),
                        "weighting"_a = weighting_name(state.weighting),
                        "residuals"_a = state.residuals);
      });
}

}  // namespace

void register_polynomial(py::module_& module) {
  module.attr("MAX_DEGREE") = core::kMaxDegree;
  module.attr("MOST_AUTO_DEGREE") = core::kMostAutoDegree;
  register_state(module);

  py::classh<PolynomialFit, core::Fit>(module, "PolynomialFit")
      .def(py::init([](const core::Fit& fit, const Doubles& coef, double ridge) {
        return PolynomialFit(fit, to_vector(coef), ridge);
      }))
      .def_property_readonly("degree", &PolynomialFit::degree)
      .def_property_readonly("ridge", &PolynomialFit::ridge)
      .def_property_readonly("coef", [](const PolynomialFit& fit) { return to_array(fit.coef()); })
      .def("coef_error", &PolynomialFit::coef_error)
      .def("chebyshev_coef", [](const PolynomialFit& fit, const Pair& range) {
        return to_array(fit.chebyshev_coef(to_interval(range)));
      });

  py::classh<PolynomialModel, core::Model>(module, "PolynomialModel")
      .def(py::init([](const py::tuple& shared, int degree, bool choose_degree, double ridge,
                       const std::vector<Pair>& through) {
        core::PolynomialOptions options;
        read_shared(shared, options);
        options.choose_degree = choose_degree;
        options.ridge = ridge;
        for (const auto& [x, y] : through) options.through.push_back({x, y});
        return new PolynomialModel(degree, std::move(options));
      }))
      .def_property_readonly("degree", &PolynomialModel::degree);

  py::classh<CurveFitting>(module, "CurveFitting")
      .def(py::init([](int degree, int noise, const std::optional<SummaryState>& state,
                       std::shared_ptr<const PolynomialFit> fit) {
        return CurveFitting(degree, state, std::move(fit), static_cast<core::NoiseMode>(noise));
      }))
      .def_property_readonly("degree", &CurveFitting::degree)
      .def_property_readonly("n", &CurveFitting::n)
      .def_property_readonly("has_fit", &CurveFitting::has_fit)
      .def_property_readonly("fit", &CurveFitting::fit)
      .def("summary", &CurveFitting::state)
      .def("MAP",
           [](CurveFitting& fitting, const py::tuple& rows, double lambda) {
             fitting = on_fresh(
                 fitting, rows, "t",
                 [&](CurveFitting& fresh, const core::Data& data) { fresh.MAP(data, lambda); });
           })
      .def("add",
           [](CurveFitting& fitting, const py::tuple& rows, const std::string& y_name) {
             fitting.merge(
                 on_fresh(fitting, rows, y_name.c_str(),
                          [](CurveFitting& fresh, const core::Data& data) { fresh.add(data); }));
           })
      .def("merge", &CurveFitting::merge)
      .def("solve", [](CurveFitting& fitting, const PolynomialModel& model) {
        return fitting.solve(model.options());
      });
}

}  // namespace fastcurve::bindings
