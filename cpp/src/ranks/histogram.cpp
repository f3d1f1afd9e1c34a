#include "ranks/histogram.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "simd/cell_kernels.hpp"

namespace fastcurve::core {
namespace {

constexpr double kCountingNanosecondsPerRow = 3.0;
// Sorted rows are counted this many at a time, or each would wait for the one before.
constexpr std::size_t kBinRun = 32;
// So each pass settles at least four of the 64 bits of x.
constexpr std::size_t kLeastParts = 32;
// Bounds the bins of all threads together to 24 MB, unless one thread alone needs more.
constexpr std::size_t kMostBinsInAll = std::size_t{1} << 20U;

/// An integer that ascends with x, and is the same for both zeros.
std::uint64_t ordered_bits(double x) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  const std::uint64_t negative = -(bits >> 63U);
  return kSign + (((bits & ~kSign) ^ negative) - negative);
}

}  // namespace

Histogram::Histogram(const Rows& rows, const Survey& found, std::size_t bins)
    : rows_(rows),
      all_count_(found.n == static_cast<std::int64_t>(rows.size())),
      slots_(found.x, bins) {
  count(bins);
}

// Calls body(result, x, bin, n) on the rows that reach the last level, with a result for each
// thread. Counts and extremes are exact, so it does not matter how the rows are shared out.
template <class Result, class Body>
std::vector<Result> Histogram::pass(const Result& empty, const Body& body) const {
  const int threads = threads_for(kCountingNanosecondsPerRow * static_cast<double>(rows_.size()));
  const Chunks chunks(rows_.size(),
                      std::clamp<std::size_t>(kMostBinsInAll / bins_.size(), 1, threads));
  std::vector<Result> results(chunks.count());
  parallel_for(chunks.count(), threads, [&](std::size_t c) {
    Result result = empty;
    Points space;
    std::array<double, Rows::kTileRows> kept;
    std::array<std::uint32_t, Rows::kTileRows> bin;
    rows_.for_each_tile(chunks.begin(c), chunks.end(c), [&](const simd::Tile& raw, std::size_t at) {
      const simd::Tile tile = all_count_ ? raw : rows_.checked(raw, at, space);
      const double* x = tile.x;
      std::size_t n = tile.n;
      slots_(x, n, bin.data());
      for (const Level& level : levels_) {
        const std::uint32_t* cut_of = level.cut_of.data();
        std::size_t next = 0;
        for (std::size_t i = 0; i < n; ++i) {
          const std::uint32_t cut = cut_of[bin[i]];
          kept[next] = x[i];
          bin[next] = cut;
          next += cut != 0 ? 1 : 0;
        }
        x = kept.data();
        n = next;
        for (std::size_t i = 0; i < n && !level.cuts.empty(); ++i) {
          const Cut& cut = level.cuts[bin[i] - 1];
          // The bound acts only if another thread changes the data.
          bin[i] = std::min<std::uint64_t>(
              cut.first_part + ((ordered_bits(x[i]) - cut.start) >> cut.shift), cut.last_part);
        }
      }
      body(result, x, bin.data(), n);
    });
    results[c] = std::move(result);
  });
  return results;
}

void Histogram::count(std::size_t bins) {
  bins_.assign(bins, Bin());
  const auto widen = simd::kernels().cells->widen;
  const auto add = [](Bin& bin, std::size_t rows, Interval x) {
    bin = {bin.count + rows, hull(bin.x, x)};
  };
  std::vector<std::vector<Bin>> parts = pass(
      bins_, [&](std::vector<Bin>& part, const double* x, const std::uint32_t* bin, std::size_t n) {
        for (std::size_t at = 0; at < n; at += kBinRun) {
          const std::size_t end = std::min(n, at + kBinRun);
          std::uint32_t differences = bin[at] ^ bin[end - 1];
          if (differences == 0) {
            for (std::size_t i = at; i < end; ++i) differences |= bin[at] ^ bin[i];
          }
          if (differences == 0) {
            part[bin[at]].count += end - at;
            widen(x + at, end - at, part[bin[at]].x.lower, part[bin[at]].x.upper);
          } else {
            for (std::size_t i = at; i < end; ++i) add(part[bin[i]], 1, {x[i], x[i]});
          }
        }
      });
  bins_ = std::move(parts[0]);
  for (std::size_t c = 1; c < parts.size(); ++c) {
    for (std::size_t b = 0; b < bins; ++b) add(bins_[b], parts[c][b].count, parts[c][b].x);
  }
}

Histogram::Level& Histogram::choose(const std::vector<std::uint32_t>& chosen) {
  Level& level = levels_.emplace_back(Level{std::vector<std::uint32_t>(bins_.size()), {}});
  for (std::uint32_t i = 0; i < chosen.size(); ++i) level.cut_of[chosen[i]] = i + 1;
  return level;
}

void Histogram::refine(const std::vector<std::uint32_t>& chosen) {
  std::size_t rows = 0;
  for (const std::uint32_t b : chosen) rows += bins_[b].count;
  const std::size_t rows_per_part = rows / (2 * slots_.size()) + 1;
  Level& level = choose(chosen);
  std::uint32_t parts = 0;
  for (const std::uint32_t b : chosen) {
    const std::size_t most = std::max(kLeastParts, bins_[b].count / rows_per_part);
    const std::uint64_t start = ordered_bits(bins_[b].x.lower);
    const std::uint64_t width = ordered_bits(bins_[b].x.upper) - start;
    std::uint32_t shift = 0;
    while ((width >> shift) >= most) ++shift;
    level.cuts.push_back({start, shift, parts, parts + static_cast<std::uint32_t>(width >> shift)});
    parts = level.cuts.back().last_part + 1;
  }
  count(parts);
}

std::vector<double> Histogram::gather(const std::vector<std::uint32_t>& chosen) {
  choose(chosen);
  const auto append = [](std::vector<double>& to, const double* x, const std::uint32_t*,
                         std::size_t n) { to.insert(to.end(), x, x + n); };
  std::vector<double> all;
  for (const std::vector<double>& part : pass(all, append)) {
    append(all, part.data(), nullptr, part.size());
  }
  return all;
}

}  // namespace fastcurve::core
