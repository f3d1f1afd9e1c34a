#include "ranks/quantiles.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "ranks/histogram.hpp"
#include "ranks/ranked_rows.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

// So that few bins hold a wanted rank, and yet all of them stay in the cache.
constexpr std::size_t kBinsPerRank = 12;
constexpr std::size_t kLeastBins = 1024;
constexpr std::size_t kMostBins = std::size_t{1} << 17U;
// With fewer rows to a bin, ranking them all is as quick.
constexpr std::size_t kLeastRowsPerBin = 2;
// Ranking a row costs about as much as counting this many once more.
constexpr std::size_t kCountsPerRanking = 4;
// Ranking this many rows takes 32 MB.
constexpr std::size_t kMostGathered = std::size_t{1} << 20U;

/// The x of some ranks and, if any two are equal, enough distinct x for them to move on to.
struct Selection {
  std::vector<double> values;
  std::vector<double> others;
};

std::vector<std::size_t> even_ranks(std::size_t n, std::size_t count) {
  std::vector<std::size_t> ranks(std::min(count, n));
  const std::size_t steps = ranks.size() - 1;
  for (std::size_t i = 1; i < ranks.size(); ++i) ranks[i] = (i * (n - 1) + steps / 2) / steps;
  return ranks;
}

bool all_differ(const std::vector<double>& values) {
  return std::adjacent_find(values.begin(), values.end()) == values.end();
}

std::vector<double> values_at(RankedRows& ranked, const std::vector<std::size_t>& ranks) {
  if (!ranks.empty() && ranks.back() >= ranked.size()) refuse_changed_data();
  ranked.settle(ranks);
  std::vector<double> values(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) values[i] = ranked.x()[ranks[i]];
  return values;
}

Selection select_by_ranking(const Data& data, std::size_t count) {
  RankedRows ranked(data);
  Selection found{values_at(ranked, even_ranks(ranked.size(), count)), {}};
  if (all_differ(found.values)) return found;
  std::vector<std::size_t> all(ranked.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  found.others = values_at(ranked, all);
  return found;
}

/// The bins that need a closer look, and the ranks that are still sought, among their rows.
struct Narrowed {
  std::vector<std::uint32_t> bins;
  std::vector<std::size_t> ranks;
  std::size_t rows = 0;
};

/// Adds to `found` what the bins settle. With `all`, every bin of several distinct x stays open.
Narrowed narrow(const std::vector<Histogram::Bin>& bins, const std::vector<std::size_t>& ranks,
                bool all, Selection& found) {
  Narrowed open;
  auto rank = ranks.begin();
  std::size_t before = 0;
  for (std::uint32_t b = 0; b < bins.size(); before += bins[b++].count) {
    const auto& [count, x] = bins[b];
    const bool mixed = x.lower < x.upper;
    const bool wanted = rank != ranks.end() && *rank < before + count;
    for (; rank != ranks.end() && *rank < before + count; ++rank) {
      if (mixed) {
        open.ranks.push_back(open.rows + *rank - before);
      } else {
        found.values.push_back(x.lower);
      }
    }
    if (mixed && (wanted || all)) {
      open.bins.push_back(b);
      open.rows += count;
    }
    if (count > 0) found.others.push_back(x.lower);
  }
  if (rank != ranks.end()) refuse_changed_data();
  return open;
}

// Counts ever finer bins around the ranks, until those hold one x each or few rows in all.
Selection select_by_counting(const Rows& rows, const Survey& whole, std::size_t count,
                             std::size_t bins) {
  Histogram histogram(rows, whole, bins);
  Selection found;
  Narrowed open{{}, even_ranks(whole.n, count), 0};
  for (std::size_t distinct = 0;; histogram.refine(open.bins)) {
    distinct -= open.bins.size();
    for (const Histogram::Bin& bin : histogram.bins()) distinct += bin.count > 0 ? 1 : 0;
    const bool too_few = distinct < count;
    open = narrow(histogram.bins(), open.ranks, too_few, found);
    if (open.bins.empty()) break;
    if (too_few || open.rows > std::min(kMostGathered, rows.size() / kCountsPerRanking)) continue;
    const std::vector<double> x = histogram.gather(open.bins);
    RankedRows ranked(Data({x.data(), x.size()}, {x.data(), x.size()}));
    for (const double value : values_at(ranked, open.ranks)) found.values.push_back(value);
    break;
  }
  std::sort(found.values.begin(), found.values.end());
  return found;
}

}  // namespace

std::vector<double> spaced_by_rank(const Rows& rows, const Survey& found, std::size_t count) {
  const std::size_t bins = std::max(kLeastBins, kBinsPerRank * count);
  auto [values, others] = rows.size() < kLeastRowsPerBin * bins || found.n == 0
                              ? select_by_ranking(rows.data(), count)
                              : select_by_counting(rows, found, count, std::min(bins, kMostBins));
  if (all_differ(values)) return std::move(values);

  if (!std::is_sorted(others.begin(), others.end())) std::sort(others.begin(), others.end());
  std::vector<double> all;
  std::merge(values.begin(), values.end(), others.begin(), others.end(), std::back_inserter(all));
  all.erase(std::unique(all.begin(), all.end()), all.end());
  if (all.size() <= count) return all;
  auto next = all.begin();
  for (std::size_t i = 0; i < count; ++i) {
    next = std::lower_bound(next, all.end() - static_cast<std::ptrdiff_t>(count - i), values[i]);
    values[i] = *next++;
  }
  return std::move(values);
}

}  // namespace fastcurve::core
