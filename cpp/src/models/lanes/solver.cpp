#include "models/lanes/solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "curve/newton_basis.hpp"
#include "models/lanes/records.hpp"
#include "models/polynomial/solve.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

static_assert(Batch::kMostDesignDegree + 1 == simd::kMostLaneTerms);

// The kernel's table holds this many vectors at most, so that it stays in cache and its plain sums
// round little. On longer series, the general solver's fixed cost no longer matters.
constexpr std::size_t kMostTableEntries = 65536;
// Enough to balance the threads, and few enough that each reuses its buffers.
constexpr std::size_t kTasksPerThread = 8;
// Between the costs of one pass and of two.
constexpr double kNanosecondsPerSharedPoint = 0.5;
constexpr double kNanosecondsPerOwnPoint = 3.0;
constexpr double kNanosecondsPerSeries = 25.0;
constexpr double kPi = 3.141592653589793;

/// The roots of the Chebyshev polynomial of this degree, in Leja order.
const double* chebyshev_nodes(int degree) {
  static const auto kByDegree = [] {
    std::array<std::vector<double>, simd::kMostLaneTerms> nodes;
    for (int count = 1; count < simd::kMostLaneTerms; ++count) {
      Points roots;
      for (int k = 0; k < count; ++k) roots.push_back(std::cos(kPi * (k + 0.5) / count), 0.0, 1.0);
      nodes[count] = leja_points(roots, count).x;
    }
    return nodes;
  }();
  return kByDegree[degree].data();
}

}  // namespace

BatchSolver::BatchSolver(const Batch& batch) : batch_(batch) {}

std::size_t BatchSolver::most_rows(const Batch& batch) {
  const int terms = batch.degree + 1;
  return terms > simd::kMostLaneTerms ? 0 : kMostTableEntries / terms;
}

bool BatchSolver::fit_block(const Block& block) {
  poll_interrupt();
  const int terms = batch_.degree + 1;
  const simd::BatchKernels& kernels = *simd::kernels().batch;
  if (const std::size_t size = kernels.scratch_size(terms, block.rows); size > scratch_size_) {
    scratch_.reset(new double[size]);
    scratch_size_ = size;
  }
  simd::Sharing sharing = simd::kNothingShared;
  if (block.shared) {
    sharing = shared_design_.empty() ? simd::kNewDesign : simd::kKeptDesign;
    shared_design_.resize(Batch::design_size(batch_.degree));
  }
  const bool all_fitted = kernels.fit(
      {terms, chebyshev_nodes(batch_.degree), batch_.ridge, block.omit_nan,
       batch_.weighting == Weighting::sigma, sharing, block.series, block.rows, block.lengths,
       block.x, block.y, roots_of_weights(block, batch_.weighting, roots_)},
      {block.first, block.step, batch_.coef, batch_.standard_errors, batch_.rss, batch_.n,
       batch_.route, batch_.curves, batch_.designs, shared_design_.data(),
       Batch::design_size(batch_.degree)},
      scratch_.get());
  for (std::size_t s = 0; !all_fitted && s < block.series; ++s) {
    const std::size_t series = block.first + s * block.step;
    if (batch_.route[series] == simd::kNoFit) leave_unfitted(series);
  }
  return all_fitted;
}

void BatchSolver::leave_unfitted(std::size_t series) const {
  const int terms = batch_.degree + 1;
  std::fill_n(batch_.coef + series * terms, terms, NAN);
  batch_.rss[series] = NAN;
  batch_.route[series] = simd::kNoFit;
  if (batch_.curves == nullptr) return;
  std::fill_n(batch_.standard_errors + series * terms, terms, NAN);
  std::fill_n(batch_.curves + series * (terms + 1), terms + 1, NAN);
}

void BatchSolver::fit_hard(const Data& data, std::size_t series) {
  poll_interrupt();
  const std::size_t terms = batch_.degree + 1;
  const Summary summary = summarise(data, batch_.degree);
  if (batch_.curves != nullptr) batch_.n[series] = summary.n;
  if (summary.nodes.size() < (batch_.ridge > 0.0 ? 1 : terms)) return leave_unfitted(series);
  const PolynomialFit fit = solve_summary(summary, batch_.degree, ridge_options(batch_.ridge));
  std::copy_n(fit.coef().begin(), terms, batch_.coef + series * terms);
  batch_.rss[series] = fit.statistics().rss;
  batch_.route[series] = simd::kHard;
  if (batch_.curves == nullptr) return;
  std::copy_n(fit.uncertainty().standard_errors.begin(), terms,
              batch_.standard_errors + series * terms);
  std::fill_n(batch_.curves + series * (terms + 1), terms + 1, 0.0);
  hard_series_.push_back(series);
  append_record(fit, hard_);
}

std::vector<double> BatchSolver::run(
    const Batch& batch, std::size_t count, std::size_t points, bool shared,
    const std::function<void(BatchSolver&, std::size_t, std::size_t)>& work) {
  check_options(ridge_options(batch.ridge), CurveFitting(batch.degree).degree());
  const double per_point = shared ? kNanosecondsPerSharedPoint : kNanosecondsPerOwnPoint;
  const int threads = threads_for(per_point * static_cast<double>(points) +
                                  kNanosecondsPerSeries * static_cast<double>(batch.size));
  const std::size_t tasks = std::min(count, threads > 1 ? kTasksPerThread * threads : 1);
  std::vector<BatchSolver> solvers;
  solvers.reserve(tasks);
  while (solvers.size() < tasks) solvers.emplace_back(batch);
  parallel_for(tasks, threads, [&](std::size_t task) {
    BatchSolver& solver = solvers[task];
    work(solver, count * task / tasks, count * (task + 1) / tasks);
    solver.scratch_.reset();
    solver.roots_ = std::vector<double>();
  });

  if (batch.curves == nullptr) return {};
  std::size_t size = 0;
  for (const BatchSolver& solver : solvers) size += solver.hard_.size();
  std::vector<double> hard;
  hard.reserve(size);
  double record = 0.0;
  for (BatchSolver& solver : solvers) {
    std::copy(solver.shared_design_.begin(), solver.shared_design_.end(),
              batch.designs + batch.size * Batch::design_size(batch.degree));
    for (const std::size_t series : solver.hard_series_) {
      batch.curves[series * (batch.degree + 2)] = record++;
    }
    hard.insert(hard.end(), solver.hard_.begin(), solver.hard_.end());
    solver.hard_ = std::vector<double>();
  }
  return hard;
}

}  // namespace fastcurve::core
