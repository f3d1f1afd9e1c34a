#include "segments/source.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "cells/quantiles.hpp"
#include "linalg/scaling.hpp"
#include "segments/collect.hpp"

namespace fastcurve::core::segments {
namespace {

// Up to here, sorting all rows costs less than two passes and a search on bins.
constexpr std::size_t kMostSortedRows = 8192;
// Ten bins to a segment at the limit of segments, and a search on them that costs under a pass.
constexpr std::size_t kBins = 1024;
// Bins of equal width cost no ranking, and serve while none holds more than this share of the rows.
constexpr double kMostShareInBin = 8.0 / kBins;
// Half of the bins, with two distinct x each, prove room for this many in each of the most
// segments.
constexpr std::int64_t kMostUncountedMinPoints = 10;
// Opening both bins beside a knot's saves passes. More knots open only the nearer, to save memory.
constexpr std::size_t kMostKnotsWithBothSides = 16;
// A bin wider than this share of the range of x may hide a bend that matters.
constexpr double kWidestBin = 1.0 / 32;
// Below these shares of the raw sums, a bin's spread and its RSS are mostly rounding.
constexpr double kLeastSpreadShare = 1e-5;
constexpr double kLeastRssShare = 1e-13;
// A whole segment has no other bins to steady its slope.
constexpr double kLeastSegmentSpreadShare = 1e-2;
// With fewer, a sort is as quick as the sums, which are often unsound.
constexpr std::size_t kLeastRowsPerSegment = 16;
// Rows that are few enough to sort are, if their sums would leave the RSS under 10 digits.
constexpr double kLeastRssShareOfFew = 1e-5;

/// Nothing if the sums have cancelled, as they do around a tie or one huge weight.
std::optional<Line> line_of(const CellSums& sums, const Cells& edges, std::size_t bin,
                            const Units& units, double least_spread_share) {
  const double* moments = sums.moments(bin);
  const double* products = sums.products(bin);
  const double mean_u = moments[1] / moments[0];
  const double mean_y = products[0] / moments[0];
  const double spread = moments[2] - mean_u * moments[1];
  const double unit = units.x_scale / edges.scale(bin);
  if (!(spread > least_spread_share * moments[2] && spread * unit * unit > kLeastSpread)) return {};
  const double x = units.to_table(edges.origin(bin)) + mean_u * unit;
  if (!(x > units.to_table(edges.edges()[bin]) && x < units.to_table(edges.edges()[bin + 1])))
    return {};
  const double slope = (products[1] - mean_u * products[0]) / spread;
  const double rss = sums.squares(bin) - mean_y * products[0] - slope * slope * spread;
  return Line{moments[0],   x,
              mean_y,       spread * unit * unit,
              slope / unit, std::max(rss, kLeastRssShare * sums.squares(bin))};
}

}  // namespace

Units::Units(const Survey& found)
    : x_scale(unit_scale(found.x.upper / 2 - found.x.lower / 2)), y(found.units()) {
  // Subtracting an end is exact if the other is within a factor of 2, and needless otherwise.
  const double nearest = std::clamp(0.0, found.x.lower, found.x.upper);
  x_shift = found.x.upper - found.x.lower <= std::abs(nearest) ? nearest * x_scale : 0.0;
  domain = {to_table(found.x.lower), to_table(found.x.upper)};
  y.level = std::clamp(0.0, found.y.lower, found.y.upper);  // no outlier can round the other y
  y.weight_exponent -= y.weight_exponent % 2;
}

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
    if (!line || line->rss < least_rss_share * sums.squares(c)) return false;
    lines.push_back(*line);
  }
  closed_ = lines.size();
  table_ = std::make_unique<Table>(std::move(lines), std::vector<std::int64_t>{}, units_.domain);
  return true;
}

// The bins depend neither on the order of the rows nor on their units, so nor does the search.
void Source::read(const Survey& found, std::int64_t min_points) {
  if (static_cast<std::size_t>(found.n) <= kMostSortedRows) {
    table_ = std::make_unique<Table>(collect_all(rows_, units_), std::vector<std::int64_t>{},
                                     units_.domain);
  } else if (min_points > kMostUncountedMinPoints) {
    fill_ranked_bins(spaced_by_rank(rows_, found, found.n));
  } else if (!fill_equal_bins(found)) {
    fill_ranked_bins(spaced_by_rank(rows_, found, kBins + 1));
  }
}

bool Source::fill_equal_bins(const Survey& found) {
  std::vector<double> edges(kBins + 1, found.x.upper);
  for (std::size_t b = 0; b < kBins; ++b) {
    edges[b] = found.x.lower + (found.x.upper / kBins - found.x.lower / kBins) * b;
  }
  if (std::adjacent_find(edges.begin(), edges.end(), std::greater_equal<>()) != edges.end())
    return false;
  set_bins(std::move(edges));
  const CellSums sums = sum_cells(rows_, *edges_, 1, units_.y);
  const std::vector<char> unsound = sum_bins(sums);
  double to_open = 0.0;
  for (std::size_t b = 0; b < kBins; ++b) {
    if (sums.count(b) > kMostShareInBin * found.n) return false;
    if (unsound[b] != 0) to_open += sums.count(b);
  }
  const auto sound = static_cast<std::size_t>(std::count(unsound.begin(), unsound.end(), 0));
  if (sound < kBins / 2 || to_open > kMostShareInBin * found.n) return false;
  open(unsound);
  return true;
}

void Source::fill_ranked_bins(const std::vector<double>& x) {
  const std::size_t count = std::min(kBins, x.size() - 1);
  const auto first = [&](std::size_t bin) { return bin * (x.size() - 1) / count; };
  std::vector<double> edges(count + 1);
  for (std::size_t b = 0; b <= count; ++b) edges[b] = x[first(b)];
  set_bins(std::move(edges));
  for (std::size_t b = 0; b < count; ++b) {
    const std::int64_t known = first(b + 1) - first(b) + (b + 1 == count ? 1 : 0);
    bins_[b].distinct = std::max(bins_[b].distinct, known);
  }
  // So few distinct x mean heavy ties, which take little room once merged.
  open(count < kBins ? std::vector<char>(count, 1)
                     : sum_bins(sum_cells(rows_, *edges_, 1, units_.y)));
}

void Source::set_bins(std::vector<double> edges) {
  closed_ = edges.size() - 1;
  bins_.assign(closed_, Bin());
  edges_ = std::make_unique<Cells>(std::move(edges));
  rounding_ = 0.0;
}

// Returns, for each bin, whether its sums will not do.
std::vector<char> Source::sum_bins(const CellSums& sums) {
  const Cells& cells = *edges_;
  std::vector<char> unsound(bins_.size());
  for (std::size_t b = 0; b < bins_.size(); ++b) {
    const double width = units_.to_table(cells.edges()[b + 1]) - units_.to_table(cells.edges()[b]);
    const std::optional<Line> line = line_of(sums, cells, b, units_, kLeastSpreadShare);
    if (line) bins_[b].sum = *line;
    unsound[b] = !line || width > kWidestBin * (units_.domain.upper - units_.domain.lower);
    if (unsound[b] == 0) rounding_ += 2.0 * kLeastRssShare * sums.squares(b);
  }
  return unsound;
}

void Source::open(const std::vector<char>& wanted) {
  table_.reset();
  if (std::find(wanted.begin(), wanted.end(), 1) != wanted.end()) {
    std::vector<std::vector<Line>> found = collect_bins(rows_, units_, *edges_, wanted);
    for (std::size_t b = 0; b < bins_.size(); ++b) {
      if (wanted[b] == 0) continue;
      bins_[b].is_open = true;
      bins_[b].cells = std::move(found[b]);
      --closed_;
    }
  }
  build_table();
}

void Source::build_table() {
  std::size_t count = closed_;
  for (const Bin& bin : bins_) count += bin.cells.size();
  std::vector<Line> cells;
  cells.reserve(2 * count);
  std::vector<std::int64_t> distinct;
  distinct.reserve(count);
  for (const Bin& bin : bins_) {
    if (!bin.is_open) cells.push_back(bin.sum);
    cells.insert(cells.end(), bin.cells.begin(), bin.cells.end());
    distinct.resize(cells.size(), bin.is_open ? 1 : bin.distinct);
  }
  table_ = std::make_unique<Table>(std::move(cells), distinct, units_.domain);
}

std::size_t Source::bin_of(const Knot& knot) const {
  return edges_->index().locate(units_.to_caller(knot.x));
}

bool Source::open_around(Knots& knots) {
  if (!is_coarse() || bins_.empty()) return false;
  std::vector<char> wanted(bins_.size());
  bool any = false;
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) {
    const std::size_t bin = bin_of(knots[j]);
    any = any || !bins_[bin].is_open;
    const bool has_room = knots.size() <= kMostKnotsWithBothSides;
    const bool is_low = knots[j].x < bins_[bin].sum.x;
    const std::size_t first = bin > 0 && (has_room || is_low) ? bin - 1 : bin;
    const std::size_t last = bin + 1 < bins_.size() && (has_room || !is_low) ? bin + 1 : bin;
    for (std::size_t b = first; b <= last; ++b) {
      wanted[b] = !bins_[b].is_open;
    }
  }
  if (!any) return false;
  open(wanted);
  for (Knot& knot : knots) knot = table().knot(knot.x);
  knots.back() = table().last();
  return true;
}

double Source::blur(const Knots& knots) const {
  if (!is_coarse()) return 0.0;
  const Sides sides(table(), knots);
  double blur = 0.0;
  for (int j = 1; j + 1 < static_cast<int>(knots.size()); ++j) {
    const Bin& bin = bins_[bin_of(knots[j])];
    const double turn = sides.line(j).slope - sides.line(j - 1).slope;
    if (!bin.is_open) blur = std::max(blur, bin.sum.spread * turn * turn);
  }
  return blur;
}

}  // namespace fastcurve::core::segments
