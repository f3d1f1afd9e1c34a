// From Eigen and standard vectors to the compiled interface. All of it is inline, so no Eigen type
// crosses into the library and the caller may use any flags and any Eigen from 3.4 on.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "fastcurve/core/data.hpp"

namespace fastcurve {

/// A function argument that takes any vector of doubles. Vectors, blocks and maps are read in
/// place; an expression is evaluated once.
class Values {
 public:
  template <class Derived>
  Values(const Eigen::DenseBase<Derived>& values) : view_(as_vector(values.derived())) {}
  Values(const std::vector<double>& values)
      : view_(Eigen::Map<const Eigen::VectorXd>(values.data(),
                                                static_cast<Eigen::Index>(values.size()))) {}
  Values(const Values&) = delete;  // the view may point into its own evaluated copy
  Values& operator=(const Values&) = delete;

  std::size_t size() const { return static_cast<std::size_t>(view_.size()); }

  core::Column column() const {
    return {view_.data(), size(), view_.innerStride() * static_cast<std::ptrdiff_t>(sizeof(double)),
            core::Element::f64};
  }

  /// The vector, as long as these values, that fill(in, n, out) writes. `in` has no stride.
  template <class Fill>
  Eigen::VectorXd map(const Fill& fill) const {
    Eigen::VectorXd packed;
    if (view_.innerStride() != 1) packed = view_;
    Eigen::VectorXd out(view_.size());
    fill(view_.innerStride() == 1 ? view_.data() : packed.data(), size(), out.data());
    return out;
  }

 private:
  /// Throws where Eigen would abort: for a matrix that turns out not to be one row or column.
  template <class Dense>
  static decltype(auto) as_vector(const Dense& values) {
    if constexpr (Dense::IsVectorAtCompileTime) {
      return values.matrix();
    } else {
      if (values.rows() > 1 && values.cols() > 1) {
        throw std::invalid_argument("expected one row or one column, got a matrix of " +
                                    std::to_string(values.rows()) + " by " +
                                    std::to_string(values.cols()));
      }
      return values.matrix().reshaped();
    }
  }

  Eigen::Ref<const Eigen::VectorXd, 0, Eigen::InnerStride<>> view_;
};

/// A function argument that says how much each point counts: all alike, `Weights` or `Sigma`.
class Noise {
 public:
  Noise() = default;

  core::Weighting weighting() const { return weighting_; }

  /// The values for n points.
  core::Column column(std::size_t n) const {
    return each_ ? each_->column() : core::Column(&all_, n, 0, core::Element::f64);
  }

 protected:
  template <class Given>
  Noise(core::Weighting weighting, const Given& given) : weighting_(weighting) {
    if constexpr (std::is_arithmetic_v<Given>) {
      all_ = static_cast<double>(given);
    } else {
      each_.emplace(given);
    }
  }

 private:
  core::Weighting weighting_ = core::Weighting::none;
  std::optional<Values> each_;
  double all_ = 1.0;
};

/// They multiply the squared residuals. A vector, or one number for all points.
struct Weights : Noise {
  template <class Given>
  explicit Weights(const Given& weights) : Noise(core::Weighting::weights, weights) {}
};

/// Known standard deviations, on which the errors then rest. A vector, or one number for all
/// points.
struct Sigma : Noise {
  template <class Given>
  explicit Sigma(const Given& sigma) : Noise(core::Weighting::sigma, sigma) {}
};

/// A view, valid for as long as the arguments.
inline core::Data to_data(const Values& x, const Values& y, const Noise& noise) {
  core::Data data(x.column(), y.column());
  data.weighting = noise.weighting();
  if (data.weighting != core::Weighting::none) data.w = noise.column(x.size());
  return data;
}

inline Eigen::VectorXd to_eigen(const std::vector<double>& values) {
  return Eigen::Map<const Eigen::VectorXd>(values.data(), static_cast<Eigen::Index>(values.size()));
}

}  // namespace fastcurve
