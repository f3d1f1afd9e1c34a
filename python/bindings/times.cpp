#include "fastcurve/core/times.hpp"

#include "bindings.hpp"

namespace fastcurve::bindings {
namespace {

/// A datetime64 or timedelta64 array, copied unless it is contiguous and aligned.
class Ticks {
 public:
  explicit Ticks(py::handle times) : array_(py::array::ensure(times, kPlain)) {
    if (!array_) throw std::bad_alloc();
    const char kind = array_.dtype().kind();
    if (kind != 'M' && kind != 'm') throw py::type_error("ticks must be dates or durations");
  }

  const py::array& array() const { return array_; }
  const std::int64_t* data() const { return static_cast<const std::int64_t*>(array_.data()); }
  std::size_t size() const { return static_cast<std::size_t>(array_.size()); }

 private:
  py::array array_;
};

}  // namespace

void register_times(py::module_& module) {
  module.def("tick_range", [](py::handle times) {
    const Ticks ticks(times);
    return without_gil(ticks.size(), [&] { return core::tick_range(ticks.data(), ticks.size()); });
  });
  module.def("tick_offsets", [](py::handle times, std::int64_t start, double rest,
                                double multiplier, double divisor) {
    const Ticks ticks(times);
    py::array_t<double> result(shape_of(ticks.array()));
    without_gil(ticks.size(), [&, out = result.mutable_data()] {
      core::tick_offsets(ticks.data(), ticks.size(), {start, rest, multiplier, divisor}, out);
    });
    return result;
  });
  module.def("ticks_at",
             [](const Doubles& offsets, core::TickRange ends, std::int64_t start, double rest,
                double multiplier, double divisor) -> py::object {
               py::array_t<std::int64_t> ticks(shape_of(offsets));
               const bool fits =
                   core::ticks_at(offsets.data(), static_cast<std::size_t>(offsets.size()),
                                  {start, rest, multiplier, divisor}, ends, ticks.mutable_data());
               if (!fits) return py::none();
               return std::move(ticks);
             });
}

}  // namespace fastcurve::bindings
