#include "bindings.hpp"
#include "fastcurve/core/block_medians.hpp"

namespace fastcurve::bindings {

void register_medians(py::module_& module) {
  module.def("block_medians", [](const py::tuple& rows, const py::function& count_blocks) {
    const core::Data data = to_data(rows);
    const auto blocks = [&](std::size_t n) {
      return with_gil([&] { return count_blocks(n).cast<std::size_t>(); });
    };
    const auto medians =
        without_gil(data.x.size, [&] { return core::block_medians(data, blocks); });
    return py::make_tuple(to_array(medians.x), to_array(medians.y), to_pair(medians.domain));
  });
}

}  // namespace fastcurve::bindings
