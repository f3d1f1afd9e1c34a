// The rows of a reweighted fit, in an order that does not depend on the caller's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "fastcurve/core/model.hpp"
#include "ranks/ranked_rows.hpp"

namespace fastcurve::core {

/// Enough rows to find a scale from.
inline constexpr std::size_t kMostScaleRows = 4096;

/// Calls take(i) for each row of [begin, end), or for `most` of them: one from each of as many
/// equal runs, at places that no period in the data can follow.
template <class Take>
void for_sample(std::size_t begin, std::size_t end, std::size_t most, const Take& take) {
  if (end - begin <= most) {
    for (std::size_t i = begin; i < end; ++i) take(i);
    return;
  }
  const double stride = static_cast<double>(end - begin) / static_cast<double>(most);
  for (std::size_t k = 0; k < most; ++k) {
    const double golden = static_cast<std::uint32_t>(k * 0x9E3779B9U) * 0x1p-32;
    take(begin + static_cast<std::size_t>((static_cast<double>(k) + golden) * stride));
  }
}

/// The quartile of the standard normal distribution.
inline constexpr double kNormalQuartile = 0.67449;

class OrderedRows {
 public:
  /// Throws for a bad value, or if no row counts.
  explicit OrderedRows(const Data& data) : OrderedRows(data, in_order(data)) {}

  /// `count` <= size() rows, spread over the ranks.
  OrderedRows thinned(std::size_t count) const;

  std::size_t size() const { return size_; }
  const double* x() const { return x_; }
  const double* y() const { return y_; }
  /// The square roots of the true weights; null if the data has none.
  const double* root_w(std::size_t from = 0) const {
    return root_w_ != nullptr ? root_w_ + from : nullptr;
  }
  double root(std::size_t i) const { return root_w_ != nullptr ? root_w_[i] : 1.0; }
  Weighting weighting() const { return weighting_; }

  /// The places of the rows in a cycle, ascending, and which row each is of.
  struct Cycle {
    std::vector<double> phases;
    std::vector<std::size_t> order;
  };
  void set_period(double period);
  /// Empty without a period.
  const Cycle& cycle() const { return cycle_; }

  /// (size): the robustness weights that `refit` uses, and space for residuals.
  double* u() { return work_.get(); }
  double* z() { return work_.get() + size(); }
  /// Fills z() with the weighted residuals from this curve.
  void find_residuals(const Curve& curve);
  /// The same for one row, without its weight.
  double residual(std::size_t i) { return root_w_ != nullptr ? z()[i] / root_w_[i] : z()[i]; }

  /// The rows with the weights u(), until those change.
  Data working();
  /// Their fit; null if too few have any weight.
  std::shared_ptr<Fit> refit(Plan& plan, const Step& step) {
    return plan.solve(working(), step).fit;
  }

 private:
  static bool in_order(const Data& data);
  OrderedRows(const Data& data, bool in_place);
  void mix_ties(double* values);

  std::optional<RankedRows> ranked_;  // none if the rows are read in place
  std::size_t size_;
  const double* x_;
  const double* y_;
  Weighting weighting_;
  Cycle cycle_;
  double* root_w_ = nullptr;
  std::unique_ptr<double[]> work_;       // u, z, and w u if the data has weights
  std::vector<unsigned char> rejected_;  // under sigma, which has no value for a weight of zero
};

}  // namespace fastcurve::core
