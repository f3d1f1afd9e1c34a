// Conversions shared by the bindings.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <string>
#include <utility>
#include <vector>

#include "fastcurve/core/curve.hpp"
#include "fastcurve/core/data.hpp"
#include "gil.hpp"

namespace fastcurve::bindings {

namespace py = pybind11;
using namespace pybind11::literals;

using Pair = std::pair<double, double>;
inline core::Interval to_interval(const Pair& ends) { return {ends.first, ends.second}; }
inline Pair to_pair(core::Interval range) { return {range.lower, range.upper}; }

/// The inverse of core::weighting_name.
core::Weighting to_weighting(const std::string& name);

/// NumPy's flags for an array that a plain pointer can read.
inline constexpr int kPlain = py::array::c_style | int{py::detail::npy_api::NPY_ARRAY_ALIGNED_};

/// Plain float64; anything else is converted.
using Doubles = py::array_t<double, kPlain | py::array::forcecast>;

/// A view of a 1-d array of a real type in native byte order.
core::Column to_column(py::handle array);

/// A view of the tuple that `fastcurve._input.rows.Data` describes.
core::Data to_data(const py::tuple& data);

std::vector<double> to_vector(const Doubles& values);
py::array_t<double> to_array(const std::vector<double>& values);

std::vector<py::ssize_t> shape_of(const py::array& values);

/// A float in place of an array of no dimensions.
py::object float_if_0d(py::array_t<double> values);

/// What fill(in, n, out) writes: an array in the shape of `values`, or a float for a scalar.
template <class Fill>
py::object map_array(const Doubles& values, const Fill& fill) {
  py::array_t<double> result(shape_of(values));
  const auto n = static_cast<std::size_t>(values.size());
  without_gil(n, [&, in = values.data(), out = result.mutable_data()] { fill(in, n, out); });
  return float_if_0d(std::move(result));
}

}  // namespace fastcurve::bindings

/// pybind11's own caster makes an empty array and then converts the argument, even one that needs
/// no conversion. That would be half the time of evaluating a curve at a few points.
template <>
struct pybind11::detail::type_caster<fastcurve::bindings::Doubles> {
  using Doubles = fastcurve::bindings::Doubles;
  PYBIND11_TYPE_CASTER(Doubles, handle_type_name<Doubles>::name);

  type_caster() : value(reinterpret_steal<Doubles>(handle())) {}

  bool load(handle source, bool /*convert*/) {
    const bool plain =
        Doubles::check_(source) && check_flags(source.ptr(), fastcurve::bindings::kPlain);
    value = plain ? reinterpret_borrow<Doubles>(source) : Doubles::ensure(source);
    return static_cast<bool>(value);
  }
  static handle cast(const Doubles& values, return_value_policy /*policy*/, handle /*parent*/) {
    return values.inc_ref();
  }
};
