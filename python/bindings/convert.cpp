#include "bindings.hpp"

namespace fastcurve::bindings {
namespace {

core::Element to_element(const py::dtype& dtype) {
  using core::Element;
  const py::ssize_t size = dtype.itemsize();
  const auto by_size = [size](Element of8, Element of4, Element of2, Element of1) {
    return size == 8 ? of8 : size == 4 ? of4 : size == 2 ? of2 : of1;
  };
  // The native order has two spellings: '=', and the '<' or '>' that files give.
  constexpr char kSwapped = PY_LITTLE_ENDIAN != 0 ? '>' : '<';
  if (dtype.byteorder() != kSwapped) {
    const char kind = dtype.kind();
    if (kind == 'f' && size == 8) return Element::f64;
    if (kind == 'f' && size == 4) return Element::f32;
    if (kind == 'i') return by_size(Element::i64, Element::i32, Element::i16, Element::i8);
    if (kind == 'u' || kind == 'b')
      return by_size(Element::u64, Element::u32, Element::u16, Element::u8);
  }
  throw py::type_error("the core reads native integers, float32 and float64 only");
}

}  // namespace

core::Weighting to_weighting(const std::string& name) {
  for (const auto weighting :
       {core::Weighting::none, core::Weighting::weights, core::Weighting::sigma}) {
    if (name == weighting_name(weighting)) return weighting;
  }
  throw py::value_error("unknown weighting '" + name + "'");
}

core::Column to_column(py::handle array) {
  if (!py::isinstance<py::array>(array)) throw py::type_error("a column must be an array");
  const auto values = py::reinterpret_borrow<py::array>(array);
  if (values.ndim() != 1) throw py::value_error("a column must be one-dimensional");
  return {values.data(), static_cast<std::size_t>(values.shape(0)), values.strides(0),
          to_element(values.dtype())};
}

core::Data to_data(const py::tuple& data) {
  core::Data result(to_column(data[0]), to_column(data[1]));
  const py::handle weights = data[2];
  const py::handle sigma = data[3];
  const py::handle mask = data[4];
  if (!weights.is_none() || !sigma.is_none()) {
    result.weighting = sigma.is_none() ? core::Weighting::weights : core::Weighting::sigma;
    result.w = to_column(sigma.is_none() ? weights : sigma);
  }
  if (!mask.is_none()) result.mask = to_column(mask);
  result.omit_nan = data[5].cast<bool>();
  return result;
}

std::vector<double> to_vector(const Doubles& values) {
  return {values.data(), values.data() + values.size()};
}

py::array_t<double> to_array(const std::vector<double>& values) {
  py::array_t<double> array(static_cast<py::ssize_t>(values.size()));
  std::copy(values.begin(), values.end(), array.mutable_data());
  return array;
}

std::vector<py::ssize_t> shape_of(const py::array& values) {
  return {values.shape(), values.shape() + values.ndim()};
}

py::object float_if_0d(py::array_t<double> values) {
  if (values.ndim() == 0) return py::float_(*values.data());
  return std::move(values);
}

}  // namespace fastcurve::bindings
