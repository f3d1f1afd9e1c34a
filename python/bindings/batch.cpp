#include "fastcurve/core/batch.hpp"

#include <array>

#include "bindings.hpp"
#include "fastcurve/core/labels.hpp"

namespace fastcurve::bindings {
namespace {

using Shape = std::vector<py::ssize_t>;
template <class T>
using Contiguous = py::array_t<T, py::array::c_style>;

Shape joined(Shape shape, std::initializer_list<py::ssize_t> more) {
  shape.insert(shape.end(), more);
  return shape;
}

/// The memory of an array that must have this many entries.
template <class T>
T* entries(const Contiguous<T>& array, std::size_t count) {
  if (static_cast<std::size_t>(array.size()) != count) {
    throw py::value_error("the batch is damaged: an array has the wrong size");
  }
  return const_cast<T*>(array.data());
}

/// Owns the arrays that a core::Batch points to.
struct BatchArrays {
  int degree;
  double ridge;
  std::string weighting;
  Contiguous<double> coef;
  Contiguous<double> standard_errors;
  Contiguous<double> rss;
  Contiguous<std::int64_t> n;
  Contiguous<std::uint8_t> route;
  Contiguous<double> curves;
  Contiguous<double> designs;
  Contiguous<double> hard;

  core::Batch view() const {
    if (degree < 0 || degree > core::kMaxDegree) throw py::value_error("degree is out of range");
    const std::size_t terms = degree + 1;
    const auto size = static_cast<std::size_t>(route.size());
    return {degree,
            ridge,
            to_weighting(weighting),
            size,
            entries(coef, size * terms),
            entries(standard_errors, size * terms),
            entries(rss, size),
            entries(n, size),
            entries(route, size),
            entries(curves, size * (terms + 1)),
            entries(designs, (size + 1) * core::Batch::design_size(degree)),
            hard.data(),
            static_cast<std::size_t>(hard.size())};
  }
};

/// New arrays for series of this shape, which fit(their view) fills from this many points.
template <class Fit>
BatchArrays filled(const Shape& shape, int degree, double ridge, core::Weighting weighting,
                   std::size_t points, const Fit& fit) {
  Contiguous<std::uint8_t> route(shape);
  const auto design_size = static_cast<py::ssize_t>(core::Batch::design_size(degree));
  BatchArrays arrays{degree,
                     ridge,
                     weighting_name(weighting),
                     Contiguous<double>(joined(shape, {degree + 1})),
                     Contiguous<double>(joined(shape, {degree + 1})),
                     Contiguous<double>(shape),
                     Contiguous<std::int64_t>(shape),
                     route,
                     Contiguous<double>(joined(shape, {degree + 2})),
                     Contiguous<double>({route.size() + 1, design_size}),
                     Contiguous<double>(0)};
  const core::Batch batch = arrays.view();
  const std::vector<double> hard = without_gil(points, [&] { return fit(batch); });
  if (!hard.empty()) arrays.hard = to_array(hard);
  return arrays;
}

/// The arrays of `data` broadcast against y, and have the rows as their last axis.
core::SeriesGrid to_grid(const py::tuple& data) {
  const auto y = data[1].cast<py::array>();
  const py::ssize_t last = y.ndim() - 1;
  std::array<py::object, 5> first;
  for (std::size_t index = 0; index < first.size(); ++index) {
    first[index] = data[index];
    if (first[index].is_none()) continue;
    const auto array = first[index].cast<py::array>();
    first[index] =
        py::array(array.dtype(), {array.shape(last)}, {array.strides(last)}, array.data(), array);
  }
  core::SeriesGrid grid{
      to_data(py::make_tuple(first[0], first[1], first[2], first[3], first[4], data[5])), {}};
  for (py::ssize_t axis = 0; axis < last; ++axis) {
    const auto stride = [&](int index) -> std::ptrdiff_t {
      if (data[index].is_none()) return 0;
      const auto array = data[index].cast<py::array>();
      return array.shape(axis) == y.shape(axis) ? array.strides(axis) : 0;
    };
    grid.dimensions.push_back({static_cast<std::size_t>(y.shape(axis)), stride(0), stride(1),
                               stride(2) + stride(3), stride(4)});
  }
  return grid;
}

void register_arrays(py::module_& module) {
  using Reals = Contiguous<double>;
  py::class_<BatchArrays>(module, "Batch")
      .def(py::init<int, double, std::string, Reals, Reals, Reals, Contiguous<std::int64_t>,
                    Contiguous<std::uint8_t>, Reals, Reals, Reals>(),
           "degree"_a, "ridge"_a, "weighting"_a, "coef"_a, "stderr"_a, "rss"_a, "n"_a, "route"_a,
           "curves"_a, "designs"_a, "hard"_a)
      .def_readonly("degree", &BatchArrays::degree)
      .def_readonly("ridge", &BatchArrays::ridge)
      .def_readonly("weighting", &BatchArrays::weighting)
      .def_readonly("coef", &BatchArrays::coef)
      .def_readonly("stderr", &BatchArrays::standard_errors)
      .def_readonly("rss", &BatchArrays::rss)
      .def_readonly("n", &BatchArrays::n)
      .def_readonly("route", &BatchArrays::route)
      .def_readonly("curves", &BatchArrays::curves)
      .def_readonly("designs", &BatchArrays::designs)
      .def_readonly("hard", &BatchArrays::hard)
      .def("fit",
           [](const BatchArrays& arrays, std::size_t series) { return arrays.view().fit(series); })
      .def("designs_in_use",
           [](const BatchArrays& arrays) {
             const core::Batch batch = arrays.view();
             py::array_t<bool> used(static_cast<py::ssize_t>(batch.size + 1));
             bool* out = used.mutable_data();
             for (std::size_t row = 0; row <= batch.size; ++row) out[row] = batch.uses_design(row);
             return used;
           })
      .def("newton_forms",
           [](const BatchArrays& arrays) {
             const core::Batch batch = arrays.view();
             Reals forms(joined(shape_of(arrays.route), {3, batch.degree + 1}));
             without_gil(batch.size, [&, out = forms.mutable_data()] { batch.newton_forms(out); });
             return forms;
           })
      .def("__call__", [](const BatchArrays& arrays, const Doubles& x) {
        const core::Batch batch = arrays.view();
        Shape shape = shape_of(arrays.route);
        shape.insert(shape.end(), x.shape(), x.shape() + x.ndim());
        Reals values(std::move(shape));
        without_gil(values.size(),
                    [&, out = values.mutable_data()] { batch.evaluate(x.data(), x.size(), out); });
        return values;
      });
}

}  // namespace

void register_batch(py::module_& module) {
  using Labels = py::array_t<std::int64_t, kPlain | py::array::forcecast>;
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

  register_arrays(module);
  module.def("fit_grid", [](const py::tuple& data, int degree, double ridge) {
    const core::SeriesGrid grid = to_grid(data);
    Shape shape;
    for (const auto& along : grid.dimensions) shape.push_back(static_cast<py::ssize_t>(along.size));
    return filled(shape, degree, ridge, grid.first.weighting, grid.size() * grid.first.x.size,
                  [&](const core::Batch& batch) { return core::fit_batch(grid, batch); });
  });
  module.def("fit_groups", [](const py::tuple& rows, const core::Groups& groups, int degree,
                              double ridge) {
    const core::Data data = to_data(rows);
    return filled({static_cast<py::ssize_t>(groups.size())}, degree, ridge, data.weighting,
                  data.x.size,
                  [&](const core::Batch& batch) { return core::fit_batch(data, groups, batch); });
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
