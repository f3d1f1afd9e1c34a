#include "fastcurve/core/batch.hpp"

#include "bindings.hpp"
#include "fastcurve/core/labels.hpp"

namespace fastcurve::bindings {
namespace {

/// The memory of a contiguous array with this many entries.
template <class T>
T* entries(py::handle array, std::size_t count) {
  using Array = py::array_t<T, py::array::c_style>;
  if (!py::isinstance<Array>(array) ||
      static_cast<std::size_t>(py::reinterpret_borrow<Array>(array).size()) != count) {
    throw py::value_error("the batch is damaged: an array has the wrong type or size");
  }
  return const_cast<T*>(py::reinterpret_borrow<Array>(array).data());
}

/// A view of a `fastcurve._batch.Results`.
core::Batch to_batch(py::handle results) {
  const auto size_of = [&](const char* name) {
    return static_cast<std::size_t>(results.attr(name).cast<py::array>().size());
  };
  const int degree = results.attr("degree").cast<int>();
  const std::size_t terms = degree + 1;
  const std::size_t size = size_of("route");
  return {degree,
          results.attr("ridge").cast<double>(),
          to_weighting(results.attr("weighting").cast<std::string>()),
          size,
          entries<double>(results.attr("coef"), size * terms),
          entries<double>(results.attr("stderr"), size * terms),
          entries<double>(results.attr("rss"), size),
          entries<std::int64_t>(results.attr("n"), size),
          entries<std::uint8_t>(results.attr("route"), size),
          entries<double>(results.attr("curves"), size * (terms + 1)),
          entries<double>(results.attr("designs"), (size + 1) * core::Batch::design_size(degree)),
          entries<double>(results.attr("hard"), size_of("hard")),
          size_of("hard")};
}

/// `first` is one series of `arrays`, which broadcast against y and have rows as their last axis.
core::SeriesGrid to_grid(const py::tuple& first, const py::tuple& arrays) {
  core::SeriesGrid grid{to_data(first), {}};
  const auto y = arrays[1].cast<py::array>();
  for (py::ssize_t axis = 0; axis + 1 < y.ndim(); ++axis) {
    const auto stride = [&](int index) -> std::ptrdiff_t {
      if (arrays[index].is_none()) return 0;
      const auto array = arrays[index].cast<py::array>();
      return array.shape(axis) == y.shape(axis) ? array.strides(axis) : 0;
    };
    grid.dimensions.push_back({static_cast<std::size_t>(y.shape(axis)), stride(0), stride(1),
                               stride(2) + stride(3), stride(4)});
  }
  return grid;
}

template <class Fit>
py::array_t<double> fill(py::handle results, std::size_t series, std::size_t points,
                         const Fit& fit) {
  const core::Batch batch = to_batch(results);
  if (batch.size != series) throw py::value_error("the results need a row for each series");
  return to_array(without_gil(points, [&] { return fit(batch); }));
}

}  // namespace

void register_batch(py::module_& module) {
  using Labels = py::array_t<std::int64_t, py::array::c_style | py::array::forcecast>;
  py::classh<core::Groups>(module, "Groups")
      .def(py::init([](const Labels& labels, std::int64_t least, std::size_t range) {
        const auto n = static_cast<std::size_t>(labels.size());
        return without_gil(n,
                           [&, in = labels.data()] { return core::Groups(in, n, least, range); });
      }))
      .def_property_readonly("labels", [](const core::Groups& groups) {
        return Labels(static_cast<py::ssize_t>(groups.size()), groups.labels.data());
      });

  module.def("number_labels", [](const py::array& labels) {
    if ((labels.flags() & py::array::c_style) == 0)
      throw py::value_error("labels must be contiguous");
    const auto n = static_cast<std::size_t>(labels.size());
    const auto width = static_cast<std::size_t>(labels.itemsize());
    Labels codes(labels.size());
    const auto first_rows = without_gil(n, [&, in = labels.data(), out = codes.mutable_data()] {
      return core::number_labels(static_cast<const char*>(in), n, width, out);
    });
    return py::make_tuple(codes,
                          Labels(static_cast<py::ssize_t>(first_rows.size()), first_rows.data()));
  });
  module.def("batch_design_size", &core::Batch::design_size);
  module.def("designs_in_use", [](py::handle results) {
    const core::Batch batch = to_batch(results);
    py::array_t<bool> used(static_cast<py::ssize_t>(batch.size + 1));
    bool* out = used.mutable_data();
    for (std::size_t row = 0; row <= batch.size; ++row) out[row] = batch.uses_design(row);
    return used;
  });
  module.def("fit_grid", [](const py::tuple& first, const py::tuple& arrays, py::handle results) {
    const core::SeriesGrid grid = to_grid(first, arrays);
    return fill(results, grid.size(), grid.size() * grid.first.x.size,
                [&](const core::Batch& batch) { return core::fit_batch(grid, batch); });
  });
  module.def(
      "fit_groups", [](const py::tuple& rows, const core::Groups& groups, py::handle results) {
        const core::Data data = to_data(rows);
        return fill(results, groups.size(), data.x.size,
                    [&](const core::Batch& batch) { return core::fit_batch(data, groups, batch); });
      });
  module.def("batch_fit",
             [](py::handle results, std::size_t series) { return to_batch(results).fit(series); });
  module.def("newton_forms", [](py::handle results) {
    const core::Batch batch = to_batch(results);
    py::array_t<double> forms(std::vector<std::size_t>{batch.size, 3, batch.degree + 1UL});
    without_gil(batch.size, [&, out = forms.mutable_data()] { batch.newton_forms(out); });
    return forms;
  });
  module.def("evaluate_forms", [](const Doubles& forms, const Doubles& x) {
    if (forms.ndim() != 3 || forms.shape(1) != 3 || forms.shape(2) == 0) {
      throw py::value_error("forms must have the shape (series, 3, degree + 1)");
    }
    py::array_t<double> values({forms.shape(0), x.size()});
    without_gil(values.size(), [&, out = values.mutable_data()] {
      core::evaluate_forms(forms.data(), forms.shape(0), static_cast<int>(forms.shape(2)) - 1,
                           x.data(), x.size(), out);
    });
    return values;
  });
}

}  // namespace fastcurve::bindings
