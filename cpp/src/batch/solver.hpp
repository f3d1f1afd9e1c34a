// Fits blocks of series with the lane kernel, and what that leaves with the general solver.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fastcurve/core/batch.hpp"
#include "simd/batch_kernels.hpp"

namespace fastcurve::core {

/// Series side by side, as doubles. Series s goes to row first + s * step of the batch.
struct Block {
  std::size_t first = 0;
  std::size_t step = 1;
  std::size_t series = 0;
  std::size_t rows = 0;
  const double* lengths = nullptr;  // as in simd::BatchTask
  bool shared = false;              // x, w and mask are those of every series of the batch
  bool omit_nan = false;
  simd::Panel x{};
  simd::Panel y{};
  simd::Panel w{};  // weights or sigma; data is null if there are none, as for the mask
  simd::Panel mask{};
};

/// One thread's share of a batch.
class BatchSolver {
 public:
  explicit BatchSolver(const Batch& batch);

  /// The longest series that `fit_block` takes; 0 if every series needs the general solver.
  static std::size_t most_rows(const Batch& batch);

  /// Fits the easy series. The others are left for `fit_hard`, and `is_pending` says which.
  void fit_block(const Block& block);
  bool is_pending(std::size_t series) const { return batch_.route[series] == simd::kHard; }
  void fit_hard(const Data& data, std::size_t series);

  /// Runs work(solver, begin, end) over the units [0, count) on threads. The series hold `points`
  /// in all, and are `shared` as in Block. Returns the numbers for Batch::hard.
  static std::vector<double> run(
      const Batch& batch, std::size_t count, std::size_t points, bool shared,
      const std::function<void(BatchSolver&, std::size_t, std::size_t)>& work);

 private:
  simd::Panel roots(const Block& block);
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
