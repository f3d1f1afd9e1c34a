// From Eigen and standard vectors to the compiled interface. All of it is inline, so no Eigen type
// crosses into the library and the caller may use any flags and any Eigen from 3.4 on.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "fastcurve/core/curve.hpp"
#include "fastcurve/core/data.hpp"

namespace fastcurve {

/// A function argument that takes any vector of doubles. Vectors, blocks and maps are read in
/// place; an expression is evaluated once.
class Values {
 public:
  template <class Derived>
  Values(const Eigen::DenseBase<Derived>& values) : view_(values.derived().matrix()) {}
  Values(const std::vector<double>& values)
      : view_(Eigen::Map<const Eigen::VectorXd>(values.data(),
                                                static_cast<Eigen::Index>(values.size()))) {}
  Values(const Values&) = delete;  // the view may point into its own evaluated copy
  Values& operator=(const Values&) = delete;

  core::Column column() const {
    return {view_.data(), static_cast<std::size_t>(view_.size()),
            view_.innerStride() * static_cast<std::ptrdiff_t>(sizeof(double)), core::Element::f64};
  }

  /// function(pointer, size) on the same values without a stride, copied only if they have one.
  template <class Function>
  auto contiguous(const Function& function) const {
    const auto n = static_cast<std::size_t>(view_.size());
    if (view_.innerStride() == 1) return function(view_.data(), n);
    const Eigen::VectorXd packed = view_;
    return function(packed.data(), n);
  }

 private:
  Eigen::Ref<const Eigen::VectorXd, 0, Eigen::InnerStride<>> view_;
};

inline Eigen::VectorXd to_eigen(const std::vector<double>& values) {
  return Eigen::Map<const Eigen::VectorXd>(values.data(), static_cast<Eigen::Index>(values.size()));
}

inline Eigen::VectorXd evaluate(const core::Curve& curve, const Values& x) {
  return x.contiguous([&](const double* values, std::size_t n) {
    Eigen::VectorXd out(static_cast<Eigen::Index>(n));
    curve.evaluate(values, n, out.data());
    return out;
  });
}

}  // namespace fastcurve
