// Fits every series: first by the accelerator if there is one, then by the model what is left.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <mutex>
#include <thread>

#include "drivers/batch/contents.hpp"
#include "rows/column.hpp"
#include "rows/rows.hpp"

namespace fastcurve::core {
namespace {

// Enough to balance the threads, and few enough that each reuses its buffers.
constexpr std::size_t kTasksPerThread = 8;
// A run of series takes about this long, which dwarfs the cost of handing it out.
constexpr double kNanosecondsPerRun = 30e3;
constexpr std::chrono::milliseconds kProgressPeriod{50};

/// Counts the series that are done on any thread, and reports on the caller's.
class Tally {
 public:
  explicit Tally(const Progress& progress) : progress_(progress) {}

  void add(std::size_t series) {
    if (!progress_) return;
    const std::size_t done = done_ += series;
    if (std::this_thread::get_id() != caller_) return;
    if (const auto now = std::chrono::steady_clock::now(); now >= next_) {
      next_ = now + kProgressPeriod;
      progress_(done);
    }
  }

 private:
  const Progress& progress_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<std::size_t> done_{0};
  std::chrono::steady_clock::time_point next_;
};

template <class Entry>
std::vector<Entry> joined_by_series(const std::vector<std::vector<Entry>>& parts) {
  std::vector<Entry> all;
  for (const auto& part : parts) all.insert(all.end(), part.begin(), part.end());
  const auto before = [](const Entry& a, const Entry& b) { return a.series < b.series; };
  if (!std::is_sorted(all.begin(), all.end(), before)) std::sort(all.begin(), all.end(), before);
  return all;
}

/// Leaves an empty member for each series that is declined.
void accelerate(const SeriesReader& reader, BatchContents& batch, Tally& tally) {
  Accelerator& accelerator = *batch.accelerator;
  const std::size_t blocks = reader.block_count();
  const int threads = threads_for(accelerator.nanoseconds(reader));
  const std::size_t tasks = std::min(blocks, threads > 1 ? kTasksPerThread * threads : 1);
  std::vector<std::vector<BatchContents::Member>> declined(tasks);
  std::vector<std::vector<HeldRows::Entry>> untested(tasks);
  batch.held = std::make_unique<HeldRows>(reader);
  const HeldRows& held = *batch.held;
  const std::size_t width = batch.names.size();
  double* parameters = accelerator.parameters().get();
  parallel_for(tasks, threads, [&](std::size_t task) {
    Arena& arena = batch.arenas.borrow();
    const auto sort_out = [&](const Block& block) {
      const std::size_t before = declined[task].size();
      for (std::size_t s = 0; s < block.count; ++s) {
        const Verdict verdict = accelerator.verdict(block[s]);
        if (verdict == Verdict::fitted) continue;
        if (verdict == Verdict::declined) declined[task].emplace_back().series = block[s];
        if (verdict == Verdict::undetermined)
          std::fill_n(parameters + block[s] * width, width, NAN);
        if (verdict == Verdict::untested)
          untested[task].push_back(held.hold(reader, block[s], arena));
      }
      tally.add(block.count - (declined[task].size() - before));
      poll_interrupt();
    };
    accelerator.fit_blocks(reader, blocks * task / tasks, blocks * (task + 1) / tasks, arena,
                           sort_out);
    batch.arenas.give_back(arena);
  });
  batch.members = joined_by_series(declined);
  batch.untested = joined_by_series(untested);
}

/// A model reads its rows several times, so short columns are converted once, into `buffer`.
Data with_plain_columns(Data data, std::vector<double>& buffer) {
  const std::size_t n = data.x.size;
  if (n == 0 || n > Chunks::kGrain) return data;
  buffer.resize(3 * n);
  double* space = buffer.data();
  for (Column* column : {&data.x, &data.y, &data.w}) {
    if (column->data != nullptr) *column = {read(*column, 0, n, space), n};
    space += n;
  }
  return data;
}

/// Returns why there is no fit, if there is none.
std::string fit_alone(const Model& model, const Data& data, BatchContents::Member& member) {
  try {
    member.fit = fit(model, data);
    member.n = member.fit->statistics().n;
    return {};
  } catch (const Undetermined& error) {
    member.n = static_cast<std::int64_t>(Rows(data).all().size());
    return error.what();
  }
}

}  // namespace

void for_each_series(std::size_t count, double nanoseconds_each,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  const auto length = static_cast<std::size_t>(kNanosecondsPerRun / nanoseconds_each) + 1;
  // A lone run leaves the threads to its own fits.
  parallel_for((count + length - 1) / length,
               threads_for(nanoseconds_each * static_cast<double>(count)), [&](std::size_t run) {
                 poll_interrupt();
                 body(run * length, std::min(count, (run + 1) * length));
               });
}

Batch fit_series(const Model& model, const SeriesReader& reader,
                 std::unique_ptr<Accelerator> accelerator, const Progress& progress) {
  const auto batch = std::make_shared<BatchContents>();
  batch->size = reader.size();
  batch->names = model.parameter_names();
  batch->noise = model.options().noise;
  batch->accelerator = std::move(accelerator);
  Tally tally(progress);
  auto& members = batch->members;
  if (batch->accelerator) {
    accelerate(reader, *batch, tally);
  } else {
    members.resize(reader.size());
    for (std::size_t series = 0; series < members.size(); ++series) members[series].series = series;
  }

  const std::size_t rows = reader.points() / std::max<std::size_t>(reader.size(), 1);
  std::mutex reasons_mutex;
  for_each_series(members.size(), model.nanoseconds(rows), [&](std::size_t begin, std::size_t end) {
    std::vector<double> buffer;
    for (std::size_t i = begin; i < end; ++i) {
      BatchContents::Member& member = members[i];
      std::string reason;
      try {
        reason = fit_alone(model, with_plain_columns(reader.at(member.series), buffer), member);
      } catch (const std::invalid_argument& error) {
        reader.refuse_in(member.series, error);
      }
      if (!member.fit) {
        const std::scoped_lock lock(reasons_mutex);
        member.reason = &*batch->reasons.insert(std::move(reason)).first;
      }
      tally.add(1);
      poll_interrupt();
    }
  });
  batch->gather_parameters();
  if (progress) progress(reader.size());
  return Batch(batch);
}

}  // namespace fastcurve::core
