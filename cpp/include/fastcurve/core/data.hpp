// Borrowed views of the caller's arrays: what every fit takes.
#pragma once

#include <cstddef>

namespace fastcurve::core {

enum class Element { f64, f32, i64, i32, i16, i8, u64, u32, u16, u8 };

/// A strided run of numbers in native byte order, of any alignment. It owns nothing.
struct Column {
  const void* data = nullptr;
  std::size_t size = 0;
  std::ptrdiff_t stride = sizeof(double);  // in bytes; zero and negative are fine
  Element element = Element::f64;

  Column() = default;
  Column(const double* values, std::size_t count) : data(values), size(count) {}
  Column(const void* values, std::size_t count, std::ptrdiff_t byte_stride, Element type)
      : data(values), size(count), stride(byte_stride), element(type) {}
};

enum class Weighting {
  none,
  weights,  // multiply the squared residuals
  sigma,    // known standard deviations: w = 1 / sigma^2
};

inline const char* weighting_name(Weighting weighting) {
  if (weighting == Weighting::none) return "none";
  return weighting == Weighting::sigma ? "sigma" : "weights";
}

/// The rows of one fit. A masked row or one of weight zero is left out, whatever it holds.
struct Data {
  Column x;
  Column y;
  Weighting weighting = Weighting::none;
  Column w;                  // read unless `weighting` is none
  Column mask;               // non-zero leaves the row out; read unless its data is null
  bool omit_nan = false;     // leave out rows that hold NaN instead of refusing them
  const char* y_name = "y";  // what error messages call y

  Data() = default;
  Data(const Column& x_values, const Column& y_values) : x(x_values), y(y_values) {}
};

}  // namespace fastcurve::core
