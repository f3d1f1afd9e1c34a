#include "cells/quantiles.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>

#include "cells/survey.hpp"
#include "median/ranked_rows.hpp"

namespace fastcurve::core {
namespace {

// A sample has this many times fewer rows than may be ranked, and says too little if it keeps this
// many times fewer again.
constexpr std::size_t kThinning = 8;
// So that few bins are wanted, and yet their counts stay in the cache.
constexpr std::size_t kBinsPerRank = 24;
// If the wanted bins hold a greater share of the rows, ranking them all is as quick.
constexpr double kMostGathered = 0.4;

/// The x of these ascending ranks, from a histogram and then the rows of the bins that hold them.
/// Empty if x is too crowded for that to pay.
std::vector<double> select_by_bins(const Rows& rows, const Survey& found,
                                   const std::vector<std::size_t>& ranks) {
  const std::size_t bins = kBinsPerRank * std::max<std::size_t>(ranks.size(), 1);
  const auto last = static_cast<double>(bins - 1);
  const double per_unit = last / (found.x.upper - found.x.lower);
  if (bins > rows.size() || !(per_unit > 0.0 && per_unit < HUGE_VAL)) return {};
  const auto for_each_x = [&, lower = found.x.lower](const auto& body) {
    Points space;
    std::array<std::int32_t, Rows::kTileRows> bin;
    rows.for_each_tile(0, rows.size(), [&](const simd::Tile& raw, std::size_t first_row) {
      const simd::Tile tile = rows.checked(raw, first_row, space);
      for (std::size_t i = 0; i < tile.n; ++i) {
        const double position = std::min(last, std::max(0.0, (tile.x[i] - lower) * per_unit));
        bin[i] = static_cast<std::int32_t>(position);
      }
      for (std::size_t i = 0; i < tile.n; ++i) body(bin[i], tile.x[i]);
    });
  };
  std::vector<std::uint32_t> counts(bins);
  for_each_x([count = counts.data()](std::int32_t bin, double) { ++count[bin]; });

  std::vector<char> wanted(bins);
  std::vector<std::size_t> places;  // of the ranks among the gathered rows
  std::size_t gathered = 0;
  for (std::size_t bin = 0, before = 0; bin < bins; before += counts[bin++]) {
    while (places.size() < ranks.size() && ranks[places.size()] < before + counts[bin]) {
      places.push_back(gathered + ranks[places.size()] - before);
      wanted[bin] = 1;
    }
    if (wanted[bin] != 0) gathered += counts[bin];
  }
  if (static_cast<double>(gathered) > kMostGathered * static_cast<double>(found.n)) return {};
  std::vector<double> x(gathered + 1);
  std::size_t at = 0;
  for_each_x([&](std::int32_t bin, double value) {
    x[std::min(at, gathered)] = value;  // the bound holds unless another thread changes the data
    at += wanted[bin];
  });

  RankedRows ranked(Data({x.data(), gathered}, {x.data(), gathered}));
  ranked.settle(places);
  std::vector<double> values(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) values[i] = ranked.x()[places[i]];
  return values;
}

std::vector<std::size_t> even_ranks(std::size_t n, std::size_t count) {
  std::vector<std::size_t> ranks(std::min(count, n));
  const std::size_t steps = ranks.size() - 1;
  for (std::size_t i = 1; i < ranks.size(); ++i) ranks[i] = (i * (n - 1) + steps / 2) / steps;
  return ranks;
}

bool all_differ(const std::vector<double>& values) {
  return std::adjacent_find(values.begin(), values.end()) == values.end();
}

std::vector<double> spaced_by_ranking(const Data& data, std::size_t count) {
  RankedRows ranked(data);
  const double* x = ranked.x();
  std::vector<std::size_t> ranks = even_ranks(ranked.size(), count);
  ranked.settle(ranks);
  std::vector<double> values(ranks.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) values[i] = x[ranks[i]];
  if (all_differ(values)) return values;

  // Quantiles that fall together move on to the neighbouring distinct x.
  ranks.resize(ranked.size());
  std::iota(ranks.begin(), ranks.end(), std::size_t{0});
  ranked.settle(ranks);
  std::vector<double> all;
  std::unique_copy(x, x + ranked.size(), std::back_inserter(all));
  if (all.size() <= count) return all;
  auto next = all.begin();
  for (std::size_t i = 0; i < count; ++i) {
    next = std::lower_bound(next, all.end() - static_cast<std::ptrdiff_t>(count - i), values[i]);
    values[i] = *next++;
  }
  return values;
}

}  // namespace

std::vector<double> spaced_by_rank(const Data& data, std::size_t count, std::size_t most_rows) {
  const Rows rows(data);
  if (rows.size() > most_rows) {
    const std::vector<double> x = rows.sample(most_rows / kThinning).x;
    if (x.size() > most_rows / kThinning / kThinning) {
      return spaced_by_rank(Data({x.data(), x.size()}, {x.data(), x.size()}), count, most_rows);
    }
    return spaced_by_ranking(data, count);
  }
  const Survey found = survey(rows);
  const std::vector<double> values = select_by_bins(rows, found, even_ranks(found.n, count));
  return !values.empty() && all_differ(values) ? values : spaced_by_ranking(data, count);
}

}  // namespace fastcurve::core
