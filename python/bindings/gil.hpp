// Letting go of the GIL and taking it back.
//
// Once the interpreter is shutting down, Python before 3.14 ends any other thread that asks for the
// GIL. With glibc that unwinds the stack, which aborts the process at the first destructor or
// noexcept function. So such a thread stops where it is, as it does from Python 3.14 on.
#pragma once

#include <pybind11/pybind11.h>

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <type_traits>

namespace fastcurve::bindings {

[[noreturn]] void sleep_until_exit();

/// Returns work(). A thread that Python ends meanwhile unwinds no further than this.
template <class Work>
auto outliving_python(const Work& work) {
  struct Trap {
    int exceptions = std::uncaught_exceptions();
    bool returned = false;
    ~Trap() {
      if (!returned && std::uncaught_exceptions() == exceptions) sleep_until_exit();
    }
  } trap;
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    trap.returned = true;
  } else {
    auto result = work();
    trap.returned = true;
    return result;
  }
}

/// Returns work(), which must not touch Python objects, letting other threads run meanwhile.
template <class Work>
auto without_gil(const Work& work) {
  const struct Released {
    PyThreadState* state = PyEval_SaveThread();
    ~Released() {
      outliving_python([this] { PyEval_RestoreThread(state); });
    }
  } released;
  return work();
}

/// The same, unless it reads so few rows that winning the GIL back could take far longer.
template <class Work>
auto without_gil(std::size_t rows, const Work& work) {
  constexpr std::size_t kFewRows = 2048;
  return rows <= kFewRows ? work() : without_gil(work);
}

/// Returns work(), which may use Python, on any thread. The result must hold no Python object.
template <class Work>
auto with_gil(const Work& work) {
  if (Py_IsInitialized() == 0) throw std::runtime_error("Python is shutting down");
  const struct Held {
    PyGILState_STATE state = outliving_python(PyGILState_Ensure);
    ~Held() { PyGILState_Release(state); }
  } held;
  return outliving_python(work);
}

}  // namespace fastcurve::bindings
