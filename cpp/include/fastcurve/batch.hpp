// Many independent fits of any model, on Eigen matrices.
#pragma once

#include <algorithm>
#include <utility>

#include "fastcurve/core/batch.hpp"
#include "fastcurve/vectors.hpp"

namespace fastcurve {

class Batch : public core::Batch {
 public:
  explicit Batch(const core::Batch& batch, std::vector<std::int64_t> keys = {})
      : core::Batch(batch), keys_(std::move(keys)) {}

  /// The label of each group, ascending.
  const std::vector<std::int64_t>& keys() const { return keys_; }

  /// Each of these has a column for each series.
  Eigen::MatrixXd parameters() const {
    return Eigen::Map<const Eigen::MatrixXd>(core::Batch::parameters().get(), width(), count());
  }
  Eigen::MatrixXd standard_errors() const {
    Eigen::MatrixXd errors(width(), count());
    Eigen::VectorXd freedom(count());
    core::Batch::standard_errors(errors.data(), freedom.data());
    return errors;
  }
  Eigen::MatrixXd fitted(const Values& x) const {
    const Eigen::VectorXd at =
        x.map([](const double* in, std::size_t n, double* out) { std::copy_n(in, n, out); });
    Eigen::MatrixXd values(at.size(), count());
    evaluate(at.data(), x.size(), values.data());
    return values;
  }

 private:
  Eigen::Index count() const { return static_cast<Eigen::Index>(size()); }
  Eigen::Index width() const { return static_cast<Eigen::Index>(parameter_names().size()); }

  std::vector<std::int64_t> keys_;
};

/// Each column of y is a series. They share x, and the weights or sigma.
inline Batch fit_batch(const core::Model& model, const Values& x,
                       const Eigen::Ref<const Eigen::MatrixXd>& y, const Noise& noise = {}) {
  core::Series series{to_data(x, x, noise), {{static_cast<std::size_t>(y.cols())}}};
  series.data.y = {y.data(), static_cast<std::size_t>(y.rows())};
  series.dimensions[0].y = y.outerStride() * static_cast<std::ptrdiff_t>(sizeof(double));
  return Batch(core::fit_batch(model, series));
}

/// The rows that share a label are a series.
inline Batch fit_groups(const core::Model& model, const Values& x, const Values& y,
                        const std::vector<std::int64_t>& labels, const Noise& noise = {}) {
  std::vector<std::int64_t> keys = labels;
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::vector<std::int64_t> places(labels.size());
  std::transform(labels.begin(), labels.end(), places.begin(), [&](std::int64_t label) {
    return std::lower_bound(keys.begin(), keys.end(), label) - keys.begin();
  });
  const core::Groups groups(places.data(), places.size(), 0, keys.size());
  return Batch(core::fit_batch(model, {to_data(x, y, noise), {}, &groups}), std::move(keys));
}

}  // namespace fastcurve
