#include "rows/column.hpp"

#include <cstdint>
#include <cstring>

namespace fastcurve::core {
namespace {

/// Calls body with a zero of the element's C++ type.
template <class Body>
void with_type(Element element, const Body& body) {
  switch (element) {
    case Element::f64:  // NOLINT(bugprone-branch-clone): the types differ
      return body(double{});
    case Element::f32:
      return body(float{});
    case Element::i64:
      return body(std::int64_t{});
    case Element::i32:
      return body(std::int32_t{});
    case Element::i16:
      return body(std::int16_t{});
    case Element::i8:
      return body(std::int8_t{});
    case Element::u64:
      return body(std::uint64_t{});
    case Element::u32:
      return body(std::uint32_t{});
    case Element::u16:
      return body(std::uint16_t{});
    case Element::u8:
      return body(std::uint8_t{});
  }
}

template <class T>
double load(const void* data, std::ptrdiff_t stride, std::size_t index) {
  T value;
  std::memcpy(&value, static_cast<const char*>(data) + stride * static_cast<std::ptrdiff_t>(index),
              sizeof value);
  return static_cast<double>(value);
}

}  // namespace

bool is_plain(const Column& column) {
  return column.element == Element::f64 && column.stride == sizeof(double) &&
         reinterpret_cast<std::uintptr_t>(column.data) % alignof(double) == 0;
}

const double* read(const Column& column, std::size_t begin, std::size_t n, double* buffer) {
  if (is_plain(column)) return static_cast<const double*>(column.data) + begin;
  with_type(column.element, [&, data = column.data, stride = column.stride](auto zero) {
    using T = decltype(zero);
    if (stride == sizeof(T)) {  // a constant stride lets the compiler vectorise
      for (std::size_t i = 0; i < n; ++i) buffer[i] = load<T>(data, sizeof(T), begin + i);
    } else {
      for (std::size_t i = 0; i < n; ++i) buffer[i] = load<T>(data, stride, begin + i);
    }
  });
  return buffer;
}

void gather(const Column& column, const std::size_t* indices, std::size_t n, double* out) {
  with_type(column.element, [&](auto zero) {
    for (std::size_t i = 0; i < n; ++i) {
      out[i] = load<decltype(zero)>(column.data, column.stride, indices[i]);
    }
  });
}

double entry(const Column& column, std::size_t index) {
  double value = 0.0;
  gather(column, &index, 1, &value);
  return value;
}

}  // namespace fastcurve::core
