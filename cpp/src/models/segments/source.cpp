#include "models/segments/source.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "models/segments/collect.hpp"
#include "ranks/even_edges.hpp"
#include "ranks/quantiles.hpp"

namespace fastcurve::core::segments {
namespace {

// Up to here, sorting all rows costs less than two passes and a search on bins.
constexpr std::size_t kMostSortedRows = 8192;
// Ten bins to a segment at the limit of segments, and a search on them that costs under a pass.
constexpr std::size_t kBins = 1024;
// Bins that cost no ranking serve while none holds more than this share of the rows.
constexpr double kMostShareInBin = 8.0 / kBins;
// Each try takes a pass. After equal widths, two more cost less than ranking and fit a long tail.
constexpr int kMostBinnings = 3;
// Half of the bins, with two distinct x each, prove room for this many in each of the most
// segments.
constexpr std::int64_t kMostUncountedMinPoints = 10;
// Opening both bins beside a knot's saves passes. More knots open only the nearer, to save memory.
constexpr std::size_t kMostKnotsWithBothSides = 16;
// Closed bins are not known to hold the x of a segment, which keeps a knot this many from an end.
constexpr std::size_t kEndBins = kMostUncountedMinPoints / 2;
// A whole segment has no other bins to steady its slope.
constexpr double kLeastSegmentSpreadShare = 1e-2;
// With fewer, a sort is as quick as the sums, which are often unsound.
constexpr std::size_t kLeastRowsPerSegment = 16;
// Rows that are few enough to sort are, if their sums would leave the RSS under 10 digits.
constexpr double kLeastRssShareOfFew = 1e-5;

/// Flags the closed bins that a knot may well move to.
void want_near(const Bins& bins, double x, bool is_one_of_few, std::vector<char>& wanted) {
  const std::size_t bin = bins.bin_of(x);
  const bool both = is_one_of_few || bins[bin].is_part;
  const bool is_low = x < bins[bin].sum.x;
  const std::size_t end = bins.size() - 1;
  const std::size_t first = bin <= kEndBins ? 0 : bin - (both || is_low ? 1 : 0);
  const std::size_t last = bin + kEndBins >= end ? end : bin + (both || !is_low ? 1 : 0);
  for (std::size_t b = first; b <= last; ++b) wanted[b] = !bins[b].is_open;
}

}  // namespace

Source::Source(const Rows& rows, const Survey& found, std::int64_t min_points)
    : rows_(rows), units_(found) {
  read(found, min_points);
}

Source::Source(const Rows& rows, const Survey& found, const std::vector<double>& knots)
    : rows_(rows), units_(found) {
  const auto n = static_cast<std::size_t>(found.n);
  const double least_rss_share = n <= kMostSortedRows ? kLeastRssShareOfFew : 0.0;
  if (n < kLeastRowsPerSegment * knots.size() || !sum_segments(knots, least_rss_share)) {
    read(found, 0);
  }
}

// One cell to a segment is all that given knots need, if its sums are sound.
bool Source::sum_segments(const std::vector<double>& knots, double least_rss_share) {
  const Cells cells(knots);
  const CellSums sums = sum_cells(rows_, cells, 1, units_.y);
  std::vector<Line> lines;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    const std::optional<Line> line = line_of(sums, cells, c, units_, kLeastSegmentSpreadShare);
    if (!line || line->weight < kLightestWeight || line->rss < least_rss_share * sums.squares(c)) {
      return false;
    }
    lines.push_back(*line);
  }
  is_coarse_ = true;
  table_ = std::make_shared<Table>(std::move(lines), std::vector<std::int64_t>{}, units_.domain);
  return true;
}

// The bins depend neither on the order of the rows nor on their units, so nor does the search.
void Source::read(const Survey& found, std::int64_t min_points) {
  if (static_cast<std::size_t>(found.n) <= kMostSortedRows) {
    table_ = std::make_shared<Table>(collect_all(rows_, units_), std::vector<std::int64_t>{},
                                     units_.domain);
  } else if (min_points > kMostUncountedMinPoints) {
    fill_ranked_bins(spaced_by_rank(rows_, found, found.n));
  } else if (!fill_counted_bins(found)) {
    fill_ranked_bins(spaced_by_rank(rows_, found, kBins + 1));
  }
}

// The first bins are of equal width, and those of each further try follow the counts of the last.
bool Source::fill_counted_bins(const Survey& found) {
  const double most = kMostShareInBin * static_cast<double>(found.n);
  std::vector<double> edges{found.x.lower, found.x.upper};
  std::vector<double> counts{static_cast<double>(found.n)};
  for (int tries = 0; tries < kMostBinnings; ++tries) {
    edges = even_edges(edges, counts, kBins);
    if (std::adjacent_find(edges.begin(), edges.end(), std::greater_equal<>()) != edges.end())
      break;
    bins_ = std::make_unique<Bins>(rows_, units_, edges);
    Bins& bins = *bins_;
    const std::vector<char> unsound = bins.sum();
    counts.resize(kBins);
    double to_open = 0.0;
    std::size_t sound = 0;
    for (std::size_t b = 0; b < kBins; ++b) {
      counts[b] = bins[b].count;
      sound += bins[b].is_sound ? 1 : 0;
      if (unsound[b] != 0) to_open += counts[b];
    }
    if (to_open > most || sound == 0) break;  // ties or tight clusters, which counts cannot part
    if (sound >= kBins / 2 && *std::max_element(counts.begin(), counts.end()) <= most) {
      bins.open(unsound);
      tabulate_bins();
      return true;
    }
  }
  return false;
}

void Source::fill_ranked_bins(const std::vector<double>& x) {
  const std::size_t count = std::min(kBins, x.size() - 1);
  const auto first = [&](std::size_t bin) { return bin * (x.size() - 1) / count; };
  std::vector<double> edges(count + 1);
  for (std::size_t b = 0; b <= count; ++b) edges[b] = x[first(b)];
  bins_ = std::make_unique<Bins>(rows_, units_, std::move(edges));
  Bins& bins = *bins_;
  for (std::size_t b = 0; b < count; ++b) {
    bins.note_distinct(b, first(b + 1) - first(b) + (b + 1 == count ? 1 : 0));
  }
  // So few distinct x mean heavy ties, which take little room once merged.
  bins.open(count < kBins ? std::vector<char>(count, 1) : bins.sum());
  tabulate_bins();
}

void Source::tabulate_bins() {
  table_ = std::make_shared<Table>(bins_->table());
  table_->charge(prices_);
  is_coarse_ = bins_->has_closed();
}

void Source::charge(const Prices& prices) { table_->charge(prices_ = prices); }

Table Source::thinned(const Knots& knots) const {
  Table table = bins_->thinned(*table_, knots);
  table.charge(prices_);
  return table;
}

int Source::rows_per_bin() const { return static_cast<int>(rows_.size() / kBins); }

bool Source::refine_around(Knots& knots) {
  if (!bins_ || !is_coarse_) return false;
  Bins& bins = *bins_;
  std::vector<char> wanted(bins.size());
  bool any = false;
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) {
    // A knot next to a closed bin may only have been stopped by it.
    const int above = std::min(knots[j].cell, table().size() - 1);
    for (const double x : {table()[std::max(above - 1, 0)].x, knots[j].x, table()[above].x}) {
      const std::size_t bin = bins.bin_of(x);
      wanted[bin] = !bins[bin].is_open;
      any = any || wanted[bin] != 0;
    }
    want_near(bins, knots[j].x, knots.size() <= kMostKnotsWithBothSides, wanted);
  }
  if (!any) return false;
  table_.reset();  // its memory serves the pass
  bins.refine(wanted);
  tabulate_bins();
  knots = table().placed(knots);
  return true;
}

}  // namespace fastcurve::core::segments
