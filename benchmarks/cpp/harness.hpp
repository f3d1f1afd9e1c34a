// Times fastcurve and its peers in turns, and prints the table of ../harness.py.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace harness {

inline constexpr int kRounds = 3;
inline constexpr double kSecondsPerTurn = 0.08;
inline constexpr double kSecondsPerSample = 0.002;  // quick calls are timed in batches this long
inline constexpr double kAgreement = 1e-3;  // enough to show the same job; the peers lose digits

/// Its result is compared with the others', which also keeps the compiler from dropping the work.
using Work = std::function<Eigen::VectorXd()>;

struct Peer {
  const char* name;
  Work work;
};

/// The least seconds per call in one turn.
inline double best_time(const Work& work) {
  using Clock = std::chrono::steady_clock;
  double best = HUGE_VAL;
  int calls = 1;
  for (double spent = 0.0; spent < kSecondsPerTurn;) {
    const Clock::time_point start = Clock::now();
    for (int call = 0; call < calls; ++call) work();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    spent += seconds;
    best = std::min(best, seconds / calls);
    calls = std::max(1, static_cast<int>(kSecondsPerSample / best));
  }
  return best;
}

inline std::string three_digits(double value) {
  char text[32];
  std::snprintf(text, sizeof text, value < 999.0 ? "%.3g" : "%.0f", value);
  return text;
}

inline std::string duration(double seconds) {
  if (seconds < 1e-3) return three_digits(1e6 * seconds) + " µs";
  return seconds < 1.0 ? three_digits(1e3 * seconds) + " ms" : three_digits(seconds) + " s";
}

class Table {
 public:
  /// Only the rows whose names hold all of `words` are timed.
  explicit Table(std::vector<std::string> words) : words_(std::move(words)) {
    std::puts("| work | fastcurve | fastest peer | its time | ratio | target |");
    std::puts("|---|--:|---|--:|--:|--:|");
  }

  void row(const std::string& name, const Work& ours, const std::vector<Peer>& peers,
           double target = 2.0) const {
    for (const std::string& word : words_) {
      if (name.find(word) == std::string::npos) return;
    }
    for (const Peer& peer : peers) {
      if (!ours().isApprox(peer.work(), kAgreement)) {
        throw std::runtime_error(name + ": " + peer.name + " gives another result");
      }
    }
    double our_time = HUGE_VAL;
    std::pair fastest(HUGE_VAL, "");
    for (int round = 0; round < kRounds; ++round) {
      our_time = std::min(our_time, best_time(ours));
      for (const Peer& peer : peers) fastest = std::min(fastest, {best_time(peer.work), peer.name});
    }
    const double ratio = fastest.first / our_time;
    std::printf("| %s | %s | %s | %s | %s× | %g×%s |\n", name.c_str(), duration(our_time).c_str(),
                fastest.second, duration(fastest.first).c_str(), three_digits(ratio).c_str(),
                target, ratio < target ? ", missed" : "");
    std::fflush(stdout);
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace harness
