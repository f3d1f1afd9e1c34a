#include "runtime/parallel.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#ifdef __linux__
#include <pthread.h>
#include <sched.h>
#endif

#include "fastcurve/core/config.hpp"
#include "runtime/cpu_quota.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// Starting a thread takes tens of microseconds; each must get more work than that.
constexpr double kNanosecondsPerThread = 35e3;
// Waking from a sleep or a join can take longer than the last task of a short call.
constexpr std::chrono::microseconds kSpinTime{400};
// A helper waits this long for more work: enough to bridge two passes, or two chunks of a stream.
constexpr std::chrono::microseconds kIdleTime{150};
constexpr std::chrono::milliseconds kInterruptPeriod{100};

int default_threads() {
  for (const char* name : {"FASTCURVE_NUM_THREADS", "OMP_NUM_THREADS"}) {
    const char* text = std::getenv(name);
    const long threads = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
    if (threads > 0) return static_cast<int>(std::min(threads, 1L << 20));
  }
  int cpus = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cpus = CPU_COUNT(&allowed);
  cpus = std::min(cpus, cpu_quota().value_or(cpus));
#endif
  return cpus;
}

std::atomic<int>& thread_limit() {
  static std::atomic<int> limit{default_threads()};
  return limit;
}

std::atomic<void (*)()> interrupt_check{nullptr};

// The tasks of one parallel_for. Threads take the next one until none is left, and skip those after
// one that has failed. A helper that starts late finds none, so it may safely outlive the call.
class Team {
 public:
  Team(std::size_t tasks, const std::function<void(std::size_t)>& task)
      : tasks_(tasks), task_(task) {}

  void work() noexcept {
    for (std::size_t index = next_++; index < tasks_; index = next_++) {
      try {
        if (!failed_before(index)) task_(index);
      } catch (...) {
        fail(index);
      }
      ++finished_;
    }
  }

  bool finished() const { return finished_ == tasks_; }

  // Call while handling an exception. An interrupt outranks the exceptions of tasks.
  void interrupt() {
    const std::scoped_lock lock(mutex_);
    error_ = std::current_exception();
    first_failure_ = 0;
    interrupted_ = true;
  }

  bool interrupted() const { return interrupted_; }

  // For the calling thread, once all tasks have finished. The exception leaves with it.
  void rethrow() {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  bool failed_before(std::size_t index) const { return first_failure_ <= index; }

  void fail(std::size_t index) {
    const std::scoped_lock lock(mutex_);
    if (failed_before(index)) return;
    error_ = std::current_exception();
    first_failure_ = index;
  }

  std::size_t tasks_;
  const std::function<void(std::size_t)>& task_;
  std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> finished_{0};
  std::atomic<std::size_t> first_failure_{tasks_};
  std::atomic<bool> interrupted_{false};
  std::mutex mutex_;
  std::exception_ptr error_;
};

struct ThreadRole {
  Team* team = nullptr;
  bool helper = false;  // started by parallel_for, as opposed to the thread that made the call
  std::chrono::steady_clock::time_point last_check;
};
thread_local ThreadRole role;  // NOLINT(bugprone-throwing-static-initialization): it cannot

// Where one idle helper waits for the next team. It takes no lock and no call depends on a helper,
// so after fork() a mailbox whose helper is gone costs one call one thread.
class Mailbox {
 public:
  /// Returns whether a helper was waiting.
  bool offer(const std::shared_ptr<Team>& team) {
    if (!change(State::waiting, State::claimed)) return false;
    team_ = team;
    state_ = State::offered;
    return true;
  }

  /// Null if no team comes soon.
  std::shared_ptr<Team> wait() {
    if (!change(State::vacant, State::waiting)) return nullptr;
    const auto leave = std::chrono::steady_clock::now() + kIdleTime;
    while (state_ != State::offered) {
      if (std::chrono::steady_clock::now() > leave && change(State::waiting, State::vacant))
        return nullptr;
      std::this_thread::yield();
    }
    std::shared_ptr<Team> team = std::move(team_);
    state_ = State::vacant;
    return team;
  }

 private:
  enum class State : unsigned char { vacant, waiting, claimed, offered };

  bool change(State from, State to) { return state_.compare_exchange_strong(from, to); }

  std::atomic<State> state_{State::vacant};
  std::shared_ptr<Team> team_;
};

Mailbox& mailbox_of(std::size_t helper) {
  // Never destroyed, as a helper may still wait there while the program ends.
  static auto& mailboxes = *new std::array<Mailbox, Chunks::kMost>;
  return mailboxes[helper % mailboxes.size()];
}

void help(std::shared_ptr<Team> team, Mailbox* mailbox) {
  role.helper = true;
  while (team) {
    role.team = team.get();
    team->work();
    team = mailbox->wait();
  }
}

void start_helper(const std::shared_ptr<Team>& team, Mailbox& mailbox) {
  std::thread helper(help, team, &mailbox);
#if defined(__linux__) && !defined(__ANDROID__)
  // Linux may queue a new thread behind its parent for milliseconds while another CPU is idle.
  // Barring it from this CPU for a moment moves it at once.
  cpu_set_t allowed;
  const int here = sched_getcpu();
  if (here >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    cpu_set_t elsewhere = allowed;
    CPU_CLR(here, &elsewhere);
    if (pthread_setaffinity_np(helper.native_handle(), sizeof elsewhere, &elsewhere) == 0) {
      pthread_setaffinity_np(helper.native_handle(), sizeof allowed, &allowed);
    }
  }
#endif
  helper.detach();
}

void wait_for(const Team& team) {
  const auto stop_spinning = std::chrono::steady_clock::now() + kSpinTime;
  while (!team.finished()) {
    if (std::chrono::steady_clock::now() < stop_spinning) {
      std::this_thread::yield();
      continue;
    }
    std::this_thread::sleep_for(kSpinTime / 4);
    try {
      poll_interrupt();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the team has it, and throws it once all stop
    }
  }
}

}  // namespace

int num_threads() { return thread_limit(); }

void set_num_threads(int threads) {
  if (threads < 1) refuse("the number of threads must be at least 1, got ", threads);
  thread_limit() = threads;
}

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

int threads_for(double nanoseconds) {
  return static_cast<int>(
      std::clamp<double>(nanoseconds / kNanosecondsPerThread, 1, num_threads()));
}

void poll_interrupt() {
  if (role.helper) {
    if (role.team->interrupted()) throw std::runtime_error("interrupted");
    return;
  }
  const auto check = interrupt_check.load();
  if (check == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  if (now - role.last_check < kInterruptPeriod) return;
  role.last_check = now;
  try {
    check();
  } catch (...) {
    if (role.team != nullptr) role.team->interrupt();
    throw;
  }
}

// There is no lasting pool, because one would not survive fork().
void parallel_for(std::size_t tasks, int threads, const std::function<void(std::size_t)>& task) {
  const std::size_t workers = std::min<std::size_t>(tasks, threads);
  if (workers <= 1 || role.team != nullptr) {
    for (std::size_t index = 0; index < tasks; ++index) task(index);
    return;
  }
  const auto team = std::make_shared<Team>(tasks, task);
  for (std::size_t started = 1; started < workers; ++started) {
    try {
      Mailbox& mailbox = mailbox_of(started);
      if (!mailbox.offer(team)) start_helper(team, mailbox);
    } catch (const std::exception&) {
      break;  // the threads that did start do all the work
    }
  }
  role.team = team.get();
  team->work();
  wait_for(*team);
  role.team = nullptr;
  team->rethrow();
}

void for_each_run(std::size_t n, double nanoseconds_per_row,
                  const std::function<void(std::size_t, std::size_t)>& body) {
  if (n <= Chunks::kGrain) {
    body(0, n);
    return;
  }
  const Chunks chunks(n);
  parallel_for(chunks.count(), threads_for(nanoseconds_per_row * n), [&](std::size_t chunk) {
    for (std::size_t at = chunks.begin(chunk); at < chunks.end(chunk); at += Chunks::kGrain) {
      poll_interrupt();
      body(at, std::min(at + Chunks::kGrain, chunks.end(chunk)));
    }
  });
}

}  // namespace fastcurve::core
