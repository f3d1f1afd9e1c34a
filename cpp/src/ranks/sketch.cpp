#include "ranks/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ranks/quantiles.hpp"

namespace fastcurve::core {
namespace {

// Ranking more rows than this to a quantile would cost more than summing them, so a sample serves.
constexpr std::size_t kMostRowsPerQuantile = 16;
constexpr std::size_t kSamplesPerQuantile = 2;
// A merged sketch may be this many times longer, as its parts may each cover their own range.
constexpr std::size_t kRoom = 8;
// Repeats stand in for masses, this many to an x on average.
constexpr double kRepeats = 8.0;

std::vector<double> quantiles_of(const std::vector<double>& x, std::size_t count) {
  const Rows rows(Data({x.data(), x.size()}, {x.data(), x.size()}));
  return spaced_by_rank(rows, survey(rows), count);
}

}  // namespace

Sketch::Sketch(const Rows& rows, const Survey& found, std::size_t size) {
  if (rows.size() > kMostRowsPerQuantile * size) x = rows.sample(kSamplesPerQuantile * size).x;
  x = x.size() > size ? quantiles_of(x, size) : spaced_by_rank(rows, found, size);
  mass.assign(x.size(), static_cast<double>(found.n) / static_cast<double>(x.size()));
}

Sketch::Sketch(const std::vector<const Sketch*>& parts, std::size_t size) {
  std::vector<std::pair<double, double>> all;
  double total = 0.0;
  for (const Sketch* part : parts) {
    for (std::size_t i = 0; i < part->x.size(); ++i) all.emplace_back(part->x[i], part->mass[i]);
    total = std::accumulate(part->mass.begin(), part->mass.end(), total);
  }
  std::stable_sort(all.begin(), all.end());  // merges the ascending runs
  const auto same_x = [](const auto& a, const auto& b) { return a.first == b.first; };
  std::size_t distinct = 0;
  for (std::size_t i = 0; i < all.size(); ++i)
    distinct += i > 0 && same_x(all[i - 1], all[i]) ? 0 : 1;
  const double least = distinct > kRoom * size ? total / static_cast<double>(kRoom * size) : 0.0;
  for (const auto& [value, rows] : all) {
    if (x.empty() || (value > x.back() && mass.back() >= least)) {
      x.push_back(value);
      mass.push_back(0.0);
    }
    mass.back() += rows;
  }
}

std::vector<double> Sketch::quantiles(std::size_t count) const {
  const double total = std::accumulate(mass.begin(), mass.end(), 0.0);
  const double rows_each = std::max(1.0, total / (kRepeats * static_cast<double>(x.size())));
  std::vector<double> repeated;
  double owed = 0.0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    owed += mass[i] / rows_each;
    const double repeats = std::max(1.0, std::round(owed));
    repeated.insert(repeated.end(), static_cast<std::size_t>(repeats), x[i]);
    owed = std::max(owed - repeats, -1.0);
  }
  return quantiles_of(repeated, count);
}

}  // namespace fastcurve::core
