// Fits blocks of series with the lane kernel, and what that leaves with the general solver.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fastcurve/core/batch.hpp"
#include "models/lanes/block.hpp"

namespace fastcurve::core {

/// One thread's share of a batch.
class BatchSolver {
 public:
  explicit BatchSolver(const Batch& batch);

  /// The longest series that `fit_block` takes; 0 if every series needs the general solver.
  static std::size_t most_rows(const Batch& batch);

  /// Fits the easy series, and returns whether all were. The others are left for `fit_hard`, and
  /// `is_pending` says which.
  bool fit_block(const Block& block);
  bool is_pending(std::size_t series) const { return batch_.route[series] == simd::kHard; }
  void fit_hard(const Data& data, std::size_t series);

  /// Runs work(solver, begin, end) over the units [0, count) on threads. The series hold `points`
  /// in all, and are `shared` as in Block. Returns the numbers for Batch::hard.
  static std::vector<double> run(
      const Batch& batch, std::size_t count, std::size_t points, bool shared,
      const std::function<void(BatchSolver&, std::size_t, std::size_t)>& work);

 private:
  void leave_unfitted(std::size_t series) const;

  const Batch& batch_;
  std::unique_ptr<double[]> scratch_;
  std::size_t scratch_size_ = 0;
  std::vector<double> roots_;
  std::vector<double> shared_design_;
  std::vector<std::size_t> hard_series_;
  std::vector<double> hard_;  // a record for each of those
};

}  // namespace fastcurve::core
