#include "models/formula/cells.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scaling.hpp"

namespace fastcurve::formula {
namespace {

struct Run {
  std::size_t begin;
  std::size_t end;
  double excess;  // of its sum of squares over the noise's

  bool operator<(const Run& other) const { return excess < other.excess; }
};

}  // namespace

double value_at_share(std::vector<double> values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

Cells gather_cells(const core::Points& rows, std::size_t even, std::size_t extra) {
  const std::size_t n = rows.size();
  const double level = rows.y[n / 2];
  double largest = 0.0;
  for (const double y : rows.y) largest = std::max(largest, std::abs(y - level));
  const double y_scale = core::unit_scale(largest);

  // Sums over the first i rows: of w, w y and w y^2.
  std::vector<std::array<double, 3>> sums(n + 1);
  double rough = 0.0;
  for (std::size_t i = 0; i < n; ++i) {
    const double w = rows.w[i];
    const double y = (rows.y[i] - level) * y_scale;
    sums[i + 1] = {sums[i][0] + w, sums[i][1] + w * y, sums[i][2] + w * y * y};
    if (i == 0) continue;
    const double change = (rows.y[i] - rows.y[i - 1]) * y_scale;
    rough += change * change * w * rows.w[i - 1] / (w + rows.w[i - 1]);
  }
  const double variance = n > 1 ? rough / static_cast<double>(n - 1) : 0.0;

  const auto make_run = [&](std::size_t begin, std::size_t end) {
    if (rows.x[begin] == rows.x[end - 1]) return Run{begin, end, -HUGE_VAL};
    const auto sum = [&](int k) { return sums[end][k] - sums[begin][k]; };
    const auto count = static_cast<double>(end - begin);
    const double squares = sum(0) > 0.0 ? sum(2) - sum(1) * sum(1) / sum(0) : 0.0;
    return Run{begin, end, std::max(squares - (count - 1.0) * variance, 1e-3 * count * variance)};
  };
  const auto first_of = [&](std::size_t i) {
    if (i == n || i == 0 || rows.x[i - 1] < rows.x[i]) return i;
    return static_cast<std::size_t>(std::lower_bound(rows.x.begin(), rows.x.end(), rows.x[i]) -
                                    rows.x.begin());
  };
  if (even + extra >= n) even = n;
  std::vector<Run> runs;
  runs.reserve(even + extra);
  const auto cut_before = [&](std::size_t row) {
    const std::size_t begin = runs.empty() ? 0 : runs.back().end;
    const std::size_t end = first_of(row);
    if (end > begin) runs.push_back(make_run(begin, end));
  };
  // The ends, where a formula is likeliest to blow up, get cells of their own.
  cut_before(std::upper_bound(rows.x.begin(), rows.x.end(), rows.x.front()) - rows.x.begin());
  for (std::size_t k = 1; k < even; ++k) cut_before(k * n / even);
  cut_before(n - 1);
  cut_before(n);
  if (even < n) {
    std::make_heap(runs.begin(), runs.end());
    while (runs.size() < even + extra && runs.front().excess > -HUGE_VAL) {
      std::pop_heap(runs.begin(), runs.end());
      const Run run = runs.back();
      runs.pop_back();
      std::size_t cut = first_of((run.begin + run.end) / 2);
      while (rows.x[cut] == rows.x[run.begin]) ++cut;
      for (const Run& half : {make_run(run.begin, cut), make_run(cut, run.end)}) {
        runs.push_back(half);
        std::push_heap(runs.begin(), runs.end());
      }
    }
    std::sort(runs.begin(), runs.end(),
              [](const Run& a, const Run& b) { return a.begin < b.begin; });
  }

  Cells cells{{}, std::sqrt(variance) / y_scale};
  cells.means.reserve(runs.size());
  for (const Run& run : runs) {
    const double x = rows.x[run.begin];
    const double y = rows.y[run.begin];
    double w = 0.0;
    double dx = 0.0;
    double dy = 0.0;
    for (std::size_t i = run.begin; i < run.end; ++i) {
      w += rows.w[i];
      dx += rows.w[i] * (rows.x[i] - x);
      dy += rows.w[i] * (rows.y[i] - y);
    }
    if (w > 0.0) cells.means.push_back(x + dx / w, y + dy / w, w);
  }
  return cells;
}

}  // namespace fastcurve::formula
