#include "fastcurve/core/polyfit.hpp"

#include "bindings.hpp"
#include "fastcurve/core/polynomial.hpp"

namespace fastcurve::bindings {

void register_polyfit(py::module_& module) {
  module.def("polyfit", [](py::handle x, const py::array& y, py::handle w, int degree, bool cov) {
    if (degree < 0 || degree > core::kMaxDegree) throw py::value_error("degree is out of range");
    const bool wide = y.ndim() == 2;
    const py::ssize_t series = wide ? y.shape(1) : 1;
    if (series == 0) throw py::value_error("y has no columns");
    const core::Column weights = w.is_none() ? core::Column() : to_column(w);
    const core::PolyfitProblem problem{
        to_column(x),
        wide ? to_column(py::object(y[py::make_tuple(py::ellipsis(), 0)])) : to_column(y),
        wide ? y.strides(1) : 0,
        static_cast<std::size_t>(series),
        w.is_none() ? nullptr : &weights,
        degree};

    const py::ssize_t terms = degree + 1;
    py::array_t<double> coef =
        wide ? py::array_t<double>({series, terms}) : py::array_t<double>(terms);
    py::array_t<double> rss(series);
    py::array_t<double> covariance({cov ? terms : 0, terms});
    double* const out[] = {coef.mutable_data(), rss.mutable_data(),
                           cov ? covariance.mutable_data() : nullptr};
    without_gil(y.size(), [&] { core::polyfit(problem, out[0], out[1], out[2]); });
    return py::make_tuple(coef, rss, covariance);
  });
}

}  // namespace fastcurve::bindings
