// Conversions shared by the bindings, and one register function for each topic.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string>
#include <utility>
#include <vector>

#include "fastcurve/core/curve.hpp"
#include "fastcurve/core/data.hpp"

namespace fastcurve::bindings {

namespace py = pybind11;
using namespace pybind11::literals;

using Pair = std::pair<double, double>;
inline core::Interval to_interval(const Pair& ends) { return {ends.first, ends.second}; }
inline Pair to_pair(core::Interval range) { return {range.lower, range.upper}; }

/// The names are "none", "weights" and "sigma".
core::Weighting to_weighting(const std::string& name);
const char* weighting_name(core::Weighting weighting);

/// Contiguous float64; anything else is converted.
using Doubles = py::array_t<double, py::array::c_style | py::array::forcecast>;

/// A view of a 1-d array of a real type in native byte order.
core::Column to_column(py::handle array);

/// A view of the tuple that `fastcurve._input.Data` describes.
core::Data to_data(const py::tuple& data);

std::vector<double> to_vector(const Doubles& values);
py::array_t<double> to_array(const std::vector<double>& values);

/// An uninitialised array of the same shape.
py::array_t<double> empty_like(const Doubles& values);

/// Returns work(), which must not touch Python objects, letting other threads run meanwhile unless
/// it reads so few rows that winning the GIL back could take far longer than the work.
template <class Work>
auto without_gil(std::size_t rows, const Work& work) {
  constexpr std::size_t kFewRows = 2048;
  if (rows <= kFewRows) return work();
  const py::gil_scoped_release release;
  return work();
}

/// The array, in the shape of `values`, that fill(in, n, out) writes.
template <class Fill>
py::array_t<double> map_array(const Doubles& values, const Fill& fill) {
  py::array_t<double> result = empty_like(values);
  const auto n = static_cast<std::size_t>(values.size());
  without_gil(n, [&, in = values.data(), out = result.mutable_data()] { fill(in, n, out); });
  return result;
}

void register_config(py::module_& module);
void register_sequences(py::module_& module);
void register_curves(py::module_& module);
void register_fit(py::module_& module);
void register_medians(py::module_& module);
void register_polynomial(py::module_& module);
void register_batch(py::module_& module);
void register_polyfit(py::module_& module);
void register_segments(py::module_& module);
void register_spline(py::module_& module);

}  // namespace fastcurve::bindings
