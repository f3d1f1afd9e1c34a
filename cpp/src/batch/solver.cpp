#include "batch/solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "batch/records.hpp"
#include "polynomial/basis.hpp"
#include "polynomial/solve.hpp"
#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

static_assert(Batch::kMostDesignDegree + 1 == simd::kMostLaneTerms);

// The kernel's table holds this many vectors at most, so that it stays in cache and its plain sums
// round little. On longer series, the general solver's fixed cost no longer matters.
constexpr std::size_t kMostTableEntries = 65536;
// Enough to balance the threads, and few enough that each reuses its buffers.
constexpr std::size_t kTasksPerThread = 8;
constexpr double kNanosecondsPerSharedPoint = 0.35;
constexpr double kNanosecondsPerOwnPoint = 3.0;
constexpr double kNanosecondsPerSeries = 15.0;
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

double at(const simd::Panel& panel, std::ptrdiff_t row, std::ptrdiff_t series) {
  return panel.data[row * panel.row_step + series * panel.series_step];
}

}  // namespace

BatchSolver::BatchSolver(const Batch& batch) : batch_(batch) {}

std::size_t BatchSolver::most_rows(const Batch& batch) {
  const int terms = batch.degree + 1;
  return terms > simd::kMostLaneTerms ? 0 : kMostTableEntries / terms;
}

simd::Panel BatchSolver::roots(const Block& block) {
  const simd::Panel& w = block.w;
  const simd::Panel& mask = block.mask;
  if (w.data == nullptr && mask.data == nullptr) return {};
  const bool same = w.series_step == 0 && mask.series_step == 0;
  const auto rows = static_cast<std::ptrdiff_t>(block.rows);
  const auto series = static_cast<std::ptrdiff_t>(same ? 1 : block.series);
  roots_.resize(rows * series);
  for (std::ptrdiff_t i = 0; i < rows; ++i) {
    double* root = roots_.data() + i * series;
    if (w.data == nullptr) {
      std::fill_n(root, series, 1.0);
    } else if (batch_.weighting == Weighting::sigma) {
      for (std::ptrdiff_t s = 0; s < series; ++s) {
        const double inverse = 1.0 / at(w, i, s);
        root[s] = inverse == 0.0 ? -1.0 : inverse;
      }
    } else {
      for (std::ptrdiff_t s = 0; s < series; ++s) {
        root[s] = std::copysign(std::sqrt(std::abs(at(w, i, s))), at(w, i, s));
      }
    }
    if (mask.data == nullptr) continue;
    for (std::ptrdiff_t s = 0; s < series; ++s) root[s] = at(mask, i, s) != 0.0 ? 0.0 : root[s];
  }
  return {roots_.data(), series, same ? 0 : 1, nullptr};
}

void BatchSolver::fit_block(const Block& block) {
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
  kernels.fit({terms, chebyshev_nodes(batch_.degree), batch_.ridge, block.omit_nan,
               batch_.weighting == Weighting::sigma, sharing, block.series, block.rows,
               block.lengths, block.x, block.y, roots(block)},
              {block.first, block.step, batch_.coef, batch_.standard_errors, batch_.rss, batch_.n,
               batch_.route, batch_.curves, batch_.designs, shared_design_.data()},
              scratch_.get());
  for (std::size_t s = 0; s < block.series; ++s) {
    const std::size_t series = block.first + s * block.step;
    if (batch_.route[series] == simd::kNoFit) leave_unfitted(series);
  }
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
  const PolynomialFit fit = solve_summary(summary, batch_.degree, {batch_.ridge, {}, false});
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
  check_options({batch.ridge, {}, false}, CurveFitting(batch.degree).degree());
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
