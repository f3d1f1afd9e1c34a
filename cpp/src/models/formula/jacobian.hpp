// One pass over the rows: the formula's derivatives and residuals, reduced to a triangle.
#pragma once

#include <vector>

#include "formula/compiled.hpp"
#include "models/formula/sums.hpp"
#include "models/formula/triangle.hpp"
#include "rows/rows.hpp"

namespace fastcurve::formula {

/// The rows that count: the caller's, read anew in each pass, or else `points`.
struct Sample {
  const core::Rows* rows = nullptr;
  simd::Tile points{};
  std::size_t n = 0;
  double w_scale = 1.0;  // brings the weights near 1
  double y_norm = 0.0;   // at least the weighted length of y

  static Sample of(const core::Points& points, bool weighted, double w_scale, double y_norm) {
    const double* w = weighted ? points.w.data() : nullptr;
    const std::size_t n = points.size();
    return {nullptr, {points.x.data(), points.y.data(), w, n, false}, n, w_scale, y_norm};
  }
};

/// The memory for one thread.
class Jacobian {
 public:
  /// Column k belongs to the parameter order[k].
  Jacobian(const Compiled& compiled, const std::vector<int>& order);

  /// Of the first `count` columns. By their products if every squared pivot is above `least`, and
  /// else by reflections, which keep twice the digits. Returns whether everything is finite.
  bool reduce(const Sample& sample, const double* parameters, int count, double least, Triangle& t);

  /// out[i] = formula(x[i]).
  void values(const double* parameters, const double* x, std::size_t n, double* out);

 private:
  using Add = void (Jacobian::*)(std::size_t n, Triangle& t);
  using Merge = void (Jacobian::*)(Triangle& total, const Triangle& part);

  void pass(const Sample& sample, const double* parameters, int count, Add add, Merge merge,
            Triangle& t);
  void add_rows(const simd::Tile& rows, double w_scale, Add add, Triangle& t);
  void add_products(std::size_t n, Triangle& t);
  void merge_products(Triangle& total, const Triangle& part);
  /// While these run, t.norm[j] is the power of two in whose units column j is held.
  void add_reflections(std::size_t n, Triangle& t);
  void merge_reflections(Triangle& total, const Triangle& part);
  void start(int count, Triangle& t);

  const Compiled& compiled_;
  const std::vector<int>& order_;
  const SumKernels& kernels_;
  Evaluator evaluator_;
  std::array<const double*, std::tuple_size_v<Numbers>> columns_;
  alignas(64) std::array<double, kTile> residual_;
  alignas(64) std::array<double, kTile> weight_;
  std::vector<double> weighed_;
};

}  // namespace fastcurve::formula
