#include "models/segments/bins.hpp"

#include <algorithm>
#include <utility>

#include "models/segments/collect.hpp"

namespace fastcurve::core::segments {
namespace {

// A bin wider than this share of the range of x may hide a bend that matters.
constexpr double kWidestBin = 1.0 / 32;
// Below these shares of the raw sums, a bin's spread and its RSS are mostly rounding.
constexpr double kLeastSpreadShare = 1e-5;
constexpr double kLeastRssShare = 1e-13;
// Opening a greater share of the rows costs more than a pass that first sums those bins in parts.
constexpr double kMostOpenedShare = 0.06;
// Three parts around each of the most knots are well within that share.
constexpr int kParts = 12;
constexpr int kLeastRowsInPart = 16;  // so that its sums are sound
// A run of a thinned table is this many times shorter than its distance from the nearest knot.
constexpr int kRunsPerDistance = 8;

}  // namespace

std::optional<Line> line_of(const CellSums& sums, const Cells& edges, std::size_t cell,
                            const Units& units, double least_spread_share) {
  const double* moments = sums.moments(cell);
  const double* products = sums.products(cell);
  const double mean_u = moments[1] / moments[0];
  const double mean_y = products[0] / moments[0];
  const double spread = moments[2] - mean_u * moments[1];
  const double unit = units.x_scale / edges.scale(cell);
  if (!(spread > least_spread_share * moments[2] && spread * unit * unit > kLeastSpread)) return {};
  const double x = units.to_table(edges.origin(cell)) + mean_u * unit;
  if (!(x > units.to_table(edges.edges()[cell]) && x < units.to_table(edges.edges()[cell + 1])))
    return {};
  const double slope = (products[1] - mean_u * products[0]) / spread;
  const double rss = sums.squares(cell) - mean_y * products[0] - slope * slope * spread;
  return Line{moments[0],   x,
              mean_y,       spread * unit * unit,
              slope / unit, std::max(rss, kLeastRssShare * sums.squares(cell))};
}

Bins::Bins(const Rows& rows, const Units& units, std::vector<double> edges)
    : rows_(rows), units_(units), edges_(std::move(edges)), bins_(edges_.size()) {}

bool Bins::has_closed() const {
  return std::any_of(bins_.begin(), bins_.end(), [](const Bin& bin) { return !bin.is_open; });
}

void Bins::note_distinct(std::size_t bin, std::int64_t count) {
  bins_[bin].distinct = std::max(bins_[bin].distinct, count);
}

std::vector<char> Bins::sum() {
  const CellSums sums = sum_cells(rows_, edges_, 1, units_.y);
  const std::vector<double>& edges = edges_.edges();
  const double widest = kWidestBin * (units_.domain.upper - units_.domain.lower);
  std::vector<char> unsound(bins_.size());
  rounding_ = 0.0;
  for (std::size_t b = 0; b < bins_.size(); ++b) {
    Bin& bin = bins_[b];
    if (bin.is_open) continue;
    const std::optional<Line> line = line_of(sums, edges_, b, units_, kLeastSpreadShare);
    if (line) bin.sum = *line;
    bin.count = sums.count(b);
    bin.is_sound = line && units_.to_table(edges[b + 1]) - units_.to_table(edges[b]) <= widest;
    bin.is_open = bin.count == 0.0;
    unsound[b] = !bin.is_sound && !bin.is_open;
    if (bin.is_sound) rounding_ += 2.0 * kLeastRssShare * sums.squares(b);
  }
  return unsound;
}

void Bins::open(const std::vector<char>& wanted) {
  if (std::find(wanted.begin(), wanted.end(), 1) == wanted.end()) return;
  std::vector<std::vector<Line>> found = collect_bins(rows_, units_, edges_, wanted);
  for (std::size_t b = 0; b < size(); ++b) {
    if (wanted[b] == 0) continue;
    bins_[b].is_open = true;
    bins_[b].cells = std::move(found[b]);
  }
}

void Bins::refine(const std::vector<char>& wanted) {
  std::vector<char> to_split(size());
  double rows = 0.0;
  for (std::size_t b = 0; b < size(); ++b) {
    // A part's sums prove only two distinct x, so a bin that is known to have more stays whole.
    const Bin& bin = bins_[b];
    to_split[b] = wanted[b] != 0 && !bin.is_part && bin.distinct == 2 &&
                  bin.count >= kParts * kLeastRowsInPart;
    if (to_split[b] != 0) rows += bin.count;
  }
  if (rows < kMostOpenedShare * static_cast<double>(rows_.size())) {
    open(wanted);
  } else {
    split(to_split);
    open(sum());
  }
}

void Bins::split(const std::vector<char>& wanted) {
  const std::vector<double>& old = edges_.edges();
  std::vector<double> edges;
  std::vector<Bin> bins;
  for (std::size_t b = 0; b < bins_.size(); ++b) {
    edges.push_back(old[b]);
    if (wanted[b] == 0) {
      bins.push_back(std::move(bins_[b]));
      continue;
    }
    bins.emplace_back().is_part = true;
    for (int part = 1; part < kParts; ++part) {
      const double edge = old[b] + (old[b + 1] - old[b]) / kParts * part;
      if (!(edge > edges.back() && edge < old[b + 1])) continue;
      edges.push_back(edge);
      bins.emplace_back().is_part = true;
    }
  }
  edges.push_back(old.back());
  bins_ = std::move(bins);
  edges_ = Cells(std::move(edges));
}

Table Bins::table() const {
  std::size_t count = 0;
  for (const Bin& bin : bins_) count += bin.is_open ? bin.cells.size() : 1;
  std::vector<Line> cells;
  cells.reserve(2 * count);
  std::vector<std::int64_t> distinct;
  distinct.reserve(count);
  for (const Bin& bin : bins_) {
    if (!bin.is_open) cells.push_back(bin.sum);
    cells.insert(cells.end(), bin.cells.begin(), bin.cells.end());
    distinct.resize(cells.size(), bin.is_open ? 1 : bin.distinct);
  }
  return {std::move(cells), distinct, units_.domain};
}

Table Bins::thinned(const Table& full, const Knots& knots) const {
  std::vector<Line> cells;
  std::vector<std::int64_t> distinct;
  int cell = 0;
  auto next = knots.begin() + 1;
  for (const Bin& bin : bins_) {
    for (const int end = cell + (bin.is_open ? static_cast<int>(bin.cells.size()) : 1);
         cell < end;) {
      while (next->cell <= cell) ++next;
      const int distance = std::min(cell - next[-1].cell, next->cell - cell);
      const int length = bin.is_sound ? std::clamp(distance / kRunsPerDistance, 1, end - cell) : 1;
      cells.push_back(full.range(cell, cell + length));
      distinct.push_back(bin.is_open ? length : bin.distinct);
      cell += length;
    }
  }
  return {std::move(cells), distinct, units_.domain};
}

}  // namespace fastcurve::core::segments
