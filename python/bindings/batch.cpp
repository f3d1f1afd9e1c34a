#include "fastcurve/core/batch.hpp"

#include <array>

#include "bindings.hpp"
#include "fastcurve/core/labels.hpp"
#include "fastcurve/core/newton_forms.hpp"

namespace fastcurve::bindings {
namespace {

using core::Batch;
using Integers = py::array_t<std::int64_t, kPlain | py::array::forcecast>;

/// With the labels that it borrows.
struct OwnedGroups {
  Integers row_labels;
  core::Groups groups;
};

/// The arrays of `data` broadcast against y, and have the rows as their last axis.
core::Series to_grid(const py::tuple& data) {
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
  core::Series grid{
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

/// (series, ...)
template <class T, class... Sizes>
py::array_t<T> one_for_each(const Batch& batch, Sizes... more) {
  return py::array_t<T>(std::vector<std::size_t>{batch.size(), static_cast<std::size_t>(more)...});
}

Batch of_fits(const std::vector<std::shared_ptr<core::Fit>>& fits,
              const std::vector<std::string>& reasons, const std::vector<std::int64_t>& n,
              std::vector<std::string> names) {
  if (reasons.size() != fits.size()) throw py::value_error("each series needs one reason");
  std::vector<core::Outcome> outcomes(fits.size());
  for (std::size_t series = 0; series < fits.size(); ++series) {
    outcomes[series] = {fits[series], reasons[series]};
  }
  return {outcomes, n, std::move(names)};
}

py::dict statistics_of(const Batch& batch) {
  auto ok = one_for_each<bool>(batch);
  auto n = one_for_each<std::int64_t>(batch);
  auto reals = py::array_t<double>(std::vector<std::size_t>{4, batch.size()});
  const std::size_t size = batch.size();
  without_gil(
      size, [&, flags = ok.mutable_data(), counts = n.mutable_data(), out = reals.mutable_data()] {
        for (std::size_t series = 0; series < size; ++series) {
          const core::Statistics own = batch.statistics(series);
          flags[series] = batch.ok(series);
          counts[series] = own.n;
          out[series] = own.edf;
          out[size + series] = own.rss;
          out[2 * size + series] = own.residual_std;
          out[3 * size + series] = own.r_squared;
        }
      });
  const auto row = [&](int index) -> py::object { return reals[py::int_(index)]; };
  return py::dict("ok"_a = ok, "n"_a = n, "edf"_a = row(0), "rss"_a = row(1),
                  "residual_std"_a = row(2), "r_squared"_a = row(3));
}

py::array_t<double> parameters_of(const Batch& batch) {
  using Table = std::shared_ptr<const double[]>;
  const Table table = without_gil([&] { return batch.parameters(); });
  const py::capsule owner(new Table(table), [](void* held) { delete static_cast<Table*>(held); });
  return py::array_t<double>({batch.size(), batch.parameter_names().size()}, table.get(), owner);
}

void register_results(py::module_& module) {
  py::classh<Batch>(module, "Batch")
      .def(py::init(&of_fits))
      .def_property_readonly("fitted_alone", &Batch::fitted_alone)
      .def("reason", &Batch::reason)
      .def("fit", [](const Batch& batch,
                     std::size_t series) { return without_gil([&] { return batch.fit(series); }); })
      .def("statistics", &statistics_of)
      .def_property_readonly("parameter_names", &Batch::parameter_names)
      .def_property_readonly("has_common_parameters", &Batch::has_common_parameters)
      .def("parameters", &parameters_of)
      .def("standard_errors",
           [](const Batch& batch) {
             auto errors = one_for_each<double>(batch, batch.parameter_names().size());
             auto freedom = one_for_each<double>(batch, 1);
             without_gil([&, first = errors.mutable_data(), second = freedom.mutable_data()] {
               batch.standard_errors(first, second);
             });
             return py::make_tuple(errors, freedom);
           })
      .def("newton_forms",
           [](const Batch& batch, int degree) {
             auto forms = one_for_each<double>(batch, 3, degree + 1);
             without_gil(batch.size(), [&, out = forms.mutable_data()] {
               core::write_forms(batch, degree, out);
             });
             return forms;
           })
      .def("evaluate",
           [](const Batch& batch, const Doubles& x) {
             auto values = one_for_each<double>(batch, x.size());
             without_gil(values.size(), [&, out = values.mutable_data()] {
               batch.evaluate(x.data(), x.size(), out);
             });
             return values;
           })
      .def("evaluate_rows", [](const Batch& batch, const Integers& series, const Doubles& x) {
        if (series.size() != x.size()) throw py::value_error("each x needs one series");
        return map_array(x, [&, own = series.data()](const double* in, std::size_t n, double* out) {
          batch.evaluate_rows(own, in, n, out);
        });
      });
}

}  // namespace

void register_batch(py::module_& module) {
  py::classh<OwnedGroups>(module, "Groups")
      .def(py::init([](const Integers& labels, std::int64_t least, std::size_t range) {
        const auto n = static_cast<std::size_t>(labels.size());
        return OwnedGroups{labels, without_gil(n, [&, in = labels.data()] {
                             return core::Groups(in, n, least, range);
                           })};
      }))
      .def_property_readonly("labels", [](const OwnedGroups& owned) {
        return Integers(static_cast<py::ssize_t>(owned.groups.size()), owned.groups.labels.data());
      });

  module.def("number_labels", [](const py::array& labels) {
    if ((labels.flags() & py::array::c_style) == 0)
      throw py::value_error("labels must be contiguous");
    const auto n = static_cast<std::size_t>(labels.size());
    const auto width = static_cast<std::size_t>(labels.itemsize());
    Integers codes(labels.size());
    const auto first_rows = without_gil(n, [&, in = labels.data(), out = codes.mutable_data()] {
      return core::number_labels(static_cast<const char*>(in), n, width, out);
    });
    return py::make_tuple(codes,
                          Integers(static_cast<py::ssize_t>(first_rows.size()), first_rows.data()));
  });

  register_results(module);
  module.def("fit_batch", [](const core::Model& model, const py::tuple& data,
                             const OwnedGroups* owned, const py::object& report) {
    const core::Series series =
        owned != nullptr ? core::Series{to_data(data), {}, &owned->groups} : to_grid(data);
    core::Progress progress;
    if (!report.is_none()) {
      progress = [&](std::size_t done) { with_gil([&] { return report(done).is_none(); }); };
    }
    return without_gil([&] { return core::fit_batch(model, series, progress); });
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
