// Takes each series of a task to the design that all share, or failing that to one of its own.
#include "models/lanes/kernels/lane_fit.hpp"
#include "models/lanes/kernels/values.hpp"

namespace fastcurve::simd {
namespace {

// The sums of this many series stay in the first cache level.
constexpr std::size_t kStripSeries = 384;

/// The start of a task's scratch. The tables of the two designs follow it.
template <int Fixed>
struct Workspace {
  Design<Fixed> shared;
  Vec rising;           // whether its x ascend
  const double* saved;  // where `shared` is in the results
  Design<Fixed> own;
  FirstPass<Fixed> strip[kStripSeries / kLanes];
};

/// Surveys the series from `first` on. `y` says which rows are missing.
template <int Fixed>
void survey_lanes(Design<Fixed>& design, const BatchTask& task, const Panel& y, std::size_t first,
                  int count, bool omit_nan) {
  double lengths[kLanes];
  design.given_terms = task.terms;
  design.ridge = task.ridge;
  design.rows = 1;
  for (int l = 0; l < kLanes; ++l) {
    lengths[l] = task.lengths != nullptr ? task.lengths[first + (l < count ? l : 0)]
                                         : static_cast<double>(task.rows);
    const auto rows = static_cast<std::size_t>(lengths[l]);
    if (rows > design.rows) design.rows = rows;
  }
  const LaneReader x_reader(task.x, first, count);
  const LaneReader y_reader(y, first, count);
  if (task.root.data != nullptr) {
    design.template survey<true>(x_reader, y_reader, {task.root, first, count}, load(lengths),
                                 omit_nan);
  } else {
    design.template survey<false>(x_reader, y_reader, x_reader, load(lengths), omit_nan);
  }
}

/// Fits those of the `count` series from `first` on that are not flagged `done`.
template <int Fixed>
void fit_with_own_designs(Design<Fixed>& own, const BatchTask& task, std::size_t first, int count,
                          Vec done, BatchOutput& out) {
  survey_lanes(own, task, task.y, first, count, task.omit_nan);
  const Vec too_few = own.clean * flag(own.count < (task.ridge > 0.0 ? 1.0 : task.terms));
  Vec trusted{};
  if (any(flag(too_few + done == 0.0))) {
    const LaneReader x(task.x, first, count);
    own.complete(task.unit_nodes, x);
    const LaneReader y(task.y, first, count);
    LaneFit<Fixed> fit(own, x, y);
    trusted = fit.solve(first_pass(own, y)) * (1.0 - done) * (1.0 - too_few);
    const auto rising = [&] { return task.rising ? splat(1.0) : ascending(own, x, task.order); };
    fit.save(trusted, fit.untested(trusted, task, rising), count, out, first);
  }
  for (int l = 0; l < count; ++l) {
    if (lane(done, l) != 0.0) continue;
    const std::size_t at = out.first + (first + l) * out.step;
    if (lane(trusted, l) != 0.0) {
      out.designs[at] = own.save(l, out.free);
      continue;
    }
    const bool unread = task.lengths != nullptr && task.lengths[first + l] == 0.0;
    const bool settled = lane(too_few, l) != 0.0 && !unread;
    out.verdicts[at] = settled ? core::Verdict::undetermined : core::Verdict::declined;
    out.curves[at * (task.terms + 2)] = lane(own.count, l);
  }
}

/// Returns the flag of the lanes that it fitted. `pass` is null if none has been made.
template <int Fixed>
Vec fit_with_shared_design(const Workspace<Fixed>& space, const BatchTask& task, std::size_t first,
                           int count, const FirstPass<Fixed>* pass, const BatchOutput& out) {
  const LaneReader x(task.x, first, count);
  const LaneReader y(task.y, first, count);
  const Design<Fixed>& shared = space.shared;
  LaneFit<Fixed> fit(shared, x, y);
  const Vec done = fit.solve(pass != nullptr ? *pass : first_pass(shared, y));
  const auto rising = [&] { return space.rising; };
  fit.save(done, fit.untested(done, task, rising), count, out, first);
  for (int l = 0; l < count; ++l) out.designs[out.first + (first + l) * out.step] = space.saved;
  return done;
}

/// Makes the first passes of the whole pairs of vectors among `series` from `first` on, if they are
/// neighbours in memory. Returns how many it made.
template <int Fixed>
std::size_t pass_strip(Workspace<Fixed>& space, const BatchTask& task, std::size_t first,
                       std::size_t series) {
  const std::size_t vectors = series / kLanes / 2 * 2;
  if (task.y.series_step != 1 || vectors == 0) return 0;
  const auto pass = [&](const auto* y) {
    if (task.root.data != nullptr) {
      first_passes<true>(space.shared, y + first, task.y.row_step, vectors, space.strip);
    } else {
      first_passes<false>(space.shared, y + first, task.y.row_step, vectors, space.strip);
    }
  };
  task.y.floats != nullptr ? pass(task.y.floats) : pass(task.y.data);
  return vectors;
}

template <int Fixed>
void fit_lanes(const BatchTask& task, BatchOutput& out, Workspace<Fixed>* scratch) {
  Workspace<Fixed>& space = *scratch;
  space.shared.table = reinterpret_cast<Vec*>(scratch + 1);
  space.own.table = space.shared.table + task.rows * task.terms;
  if (task.sharing == kNewDesign) {
    survey_lanes(space.shared, task, task.x, 0, 1, false);
    space.shared.complete(task.unit_nodes, {task.x, 0, 1});
    space.rising = ascending(space.shared, {task.x, 0, 1}, task.order);
    space.saved = space.shared.save(0, out.free);
  }
  const bool sharing = task.sharing != kNothingShared && any(space.shared.sound);

  for (std::size_t start = 0; start < task.series; start += kStripSeries) {
    const std::size_t end = task.series - start < kStripSeries ? task.series : start + kStripSeries;
    const std::size_t passes = sharing ? pass_strip(space, task, start, end - start) : 0;
    for (std::size_t first = start, v = 0; first < end; first += kLanes, ++v) {
      const int count = end - first < kLanes ? static_cast<int>(end - first) : kLanes;
      const FirstPass<Fixed>* pass = v < passes ? space.strip + v : nullptr;
      const Vec done =
          sharing ? fit_with_shared_design(space, task, first, count, pass, out) : Vec{};
      if (any(1.0 - done)) fit_with_own_designs(space.own, task, first, count, done, out);
    }
  }
}

/// Returns body(the memory as a workspace), compiled for this number of terms if it is common.
template <class Body>
auto with_workspace(int terms, void* memory, const Body& body) {
  switch (terms) {
    case 2:
      return body(static_cast<Workspace<2>*>(memory));
    case 3:
      return body(static_cast<Workspace<3>*>(memory));
    case 4:
      return body(static_cast<Workspace<4>*>(memory));
    default:
      return body(static_cast<Workspace<0>*>(memory));
  }
}

std::size_t batch_scratch_size(int terms, std::size_t rows) {
  const std::size_t bytes = with_workspace(terms, nullptr, [](auto* to) { return sizeof *to; });
  return bytes / sizeof(double) + kLanes * (2 * rows * terms + 1);
}

void fit_batch(const BatchTask& task, BatchOutput& out, double* scratch) {
  with_workspace(task.terms, aligned_for_vectors(scratch),
                 [&](auto* space) { fit_lanes(task, out, space); });
}

}  // namespace

const PolynomialKernels FASTCURVE_FOR_ISA(polynomial_kernels) = {batch_scratch_size, fit_batch,
                                                                 evaluate_batch};

}  // namespace fastcurve::simd
