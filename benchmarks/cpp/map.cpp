// CurveFitting::MAP against the textbook recipe for A and T.
#include <Eigen/QR>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fastcurve/curve_fitting.hpp>
#include <utility>

namespace {

using Eigen::VectorXd;

constexpr int kRounds = 3;
constexpr double kSecondsPerTurn = 0.2;

VectorXd textbook(const VectorXd& x, const VectorXd& t, int degree) {
  Eigen::MatrixXd A(degree + 1, degree + 1);
  VectorXd T(degree + 1);
  for (int i = 0; i <= degree; ++i) {
    T[i] = (x.array().pow(i) * t.array()).sum();
    for (int j = 0; j <= degree; ++j) A(i, j) = x.array().pow(i + j).sum();
  }
  return A.colPivHouseholderQr().solve(T);
}

/// The least seconds that one call took in a turn.
template <class Work>
double best_time(const Work& work) {
  using Clock = std::chrono::steady_clock;
  double best = HUGE_VAL;
  for (double spent = 0.0; spent < kSecondsPerTurn;) {
    const Clock::time_point start = Clock::now();
    work();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

}  // namespace

int main() {                      // NOLINT(bugprone-exception-escape): the data is valid
  const volatile int degree = 3;  // neither side may specialise on it
  std::puts("| work | fastcurve | textbook | ratio | target |\n|---|--:|--:|--:|--:|");
  for (const auto& [n, target] : {std::pair(10, 1), {1000, 2}, {100000, 200}}) {
    const VectorXd x = 0.5 * VectorXd::Random(n).array() + 0.5;
    const VectorXd t = (6.0 * x).array().sin() + 0.3 * VectorXd::Random(n).array();
    fastcurve::CurveFitting fitting(degree);
    VectorXd w;
    double ours = HUGE_VAL;
    double theirs = HUGE_VAL;
    for (int round = 0; round < kRounds; ++round) {
      ours = std::min(ours, best_time([&] { fitting.MAP(x, t, 0.0); }));
      theirs = std::min(theirs, best_time([&] { w = textbook(x, t, degree); }));
    }
    if (!fitting.coef().isApprox(w, 1e-6)) return 1;
    std::printf("| MAP, %d points, degree 3 | %.1f µs | %.1f µs | %.3g× | %d×%s |\n", n, 1e6 * ours,
                1e6 * theirs, theirs / ours, target, theirs / ours < target ? ", missed" : "");
  }
}
