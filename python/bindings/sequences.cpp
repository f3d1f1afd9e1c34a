// Lists of plain Python numbers or dates as arrays. NumPy takes many times longer, as it must be
// ready for any entry.
#include "bindings.hpp"

// After Python.h, which it needs.
#include <datetime.h>

#include <cmath>
#include <cstdint>

namespace fastcurve::bindings {
namespace {

/// The array that read(item, entry) fills, or None as soon as that returns false.
template <class Entry, class Read>
py::object read_items(py::handle items, const py::dtype& dtype, const Read& read) {
  py::array array(dtype, PySequence_Fast_GET_SIZE(items.ptr()));
  auto* entries = static_cast<Entry*>(array.mutable_data());
  const py::ssize_t n = array.size();
  for (py::ssize_t i = 0; i < n; ++i) {
    // A time zone's code may change the list while it is read.
    if (PySequence_Fast_GET_SIZE(items.ptr()) != n) return py::none();
    if (!read(PySequence_Fast_GET_ITEM(items.ptr(), i), entries[i])) return py::none();
  }
  return std::move(array);
}

bool read_integer(PyObject* item, std::int64_t& value) {
  if (!PyLong_CheckExact(item)) return false;
  int overflow = 0;
  value = PyLong_AsLongLongAndOverflow(item, &overflow);
  return overflow == 0;
}

/// A float, or an integer that one holds exactly.
bool read_float(PyObject* item, double& value) {
  if (PyFloat_Check(item)) {
    value = PyFloat_AS_DOUBLE(item);
    return true;
  }
  std::int64_t integer = 0;
  if (!read_integer(item, integer)) return false;
  value = static_cast<double>(integer);
  return std::abs(value) < 0x1p53;
}

std::int64_t days_since_1970(PyObject* date) {
  // Years that begin in March have the leap day last, and months of 30.6 days on average.
  const int month = PyDateTime_GET_MONTH(date);
  const int year = PyDateTime_GET_YEAR(date) - (month < 3 ? 1 : 0);
  const int day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + PyDateTime_GET_DAY(date) - 1;
  constexpr int kDaysBefore1970 = 719468;
  return 365 * year + year / 4 - year / 100 + year / 400 + day_of_year - kDaysBefore1970;
}

std::int64_t to_microseconds(std::int64_t days, std::int64_t seconds, std::int64_t microseconds) {
  return (days * 86400 + seconds) * 1000000 + microseconds;
}

bool read_date(PyObject* item, std::int64_t& days) {
  if (!PyDate_CheckExact(item)) return false;
  days = days_since_1970(item);
  return true;
}

bool read_datetime(PyObject* item, std::int64_t& microseconds) {
  if (!PyDateTime_CheckExact(item)) return false;
  const int minutes = 60 * PyDateTime_DATE_GET_HOUR(item) + PyDateTime_DATE_GET_MINUTE(item);
  microseconds =
      to_microseconds(days_since_1970(item), 60 * minutes + PyDateTime_DATE_GET_SECOND(item),
                      PyDateTime_DATE_GET_MICROSECOND(item));
  if (PyDateTime_DATE_GET_TZINFO(item) == Py_None) return true;
  const py::object held = py::handle(item).attr("utcoffset")();
  if (PyObject* offset = held.ptr(); offset != Py_None) {
    microseconds -=
        to_microseconds(PyDateTime_DELTA_GET_DAYS(offset), PyDateTime_DELTA_GET_SECONDS(offset),
                        PyDateTime_DELTA_GET_MICROSECONDS(offset));
  }
  return true;
}

/// Adds the types of what nested lists and tuples hold. False if no array could be so deep.
bool add_leaf_types(py::handle items, py::set& types, PyTypeObject*& last, int depth) {
  constexpr int kMostDimensions = 32;
  if (depth > kMostDimensions) return false;
  for (py::ssize_t i = 0; i < PySequence_Fast_GET_SIZE(items.ptr()); ++i) {
    const auto item = py::reinterpret_borrow<py::object>(PySequence_Fast_GET_ITEM(items.ptr(), i));
    if (Py_TYPE(item.ptr()) == last) continue;
    if (PyList_Check(item.ptr()) || PyTuple_Check(item.ptr())) {
      if (!add_leaf_types(item, types, last, depth + 1)) return false;
    } else {
      last = Py_TYPE(item.ptr());
      types.add(py::type::handle_of(item));
    }
  }
  return true;
}

}  // namespace

void register_sequences(py::module_& module) {
  PyDateTime_IMPORT;
  if (PyDateTimeAPI == nullptr) throw py::error_already_set();
  module.def("leaf_types", [](const py::list& items) -> py::object {
    py::set types;
    PyTypeObject* last = nullptr;
    if (!add_leaf_types(items, types, last, 1)) return py::none();
    return std::move(types);
  });
  module.def("read_plain_items", [](py::handle items) -> py::object {
    if (!(PyList_CheckExact(items.ptr()) || PyTuple_CheckExact(items.ptr())) ||
        py::len(items) == 0) {
      return py::none();
    }
    PyObject* first = PySequence_Fast_GET_ITEM(items.ptr(), 0);
    if (PyFloat_Check(first)) return read_items<double>(items, py::dtype::of<double>(), read_float);
    if (PyLong_CheckExact(first)) {
      py::object integers =
          read_items<std::int64_t>(items, py::dtype::of<std::int64_t>(), read_integer);
      if (!integers.is_none()) return integers;
      return read_items<double>(items, py::dtype::of<double>(), read_float);
    }
    if (PyDate_CheckExact(first))
      return read_items<std::int64_t>(items, py::dtype("M8[D]"), read_date);
    if (PyDateTime_CheckExact(first))
      return read_items<std::int64_t>(items, py::dtype("M8[us]"), read_datetime);
    return py::none();
  });
}

}  // namespace fastcurve::bindings
