#include "models/segments/table.hpp"

#include <algorithm>
#include <utility>

namespace fastcurve::core::segments {

namespace {

/// A power of two that holds the ranges of the most knots, but costs a small table little to clear.
std::size_t known_ranges(std::size_t cells) {
  constexpr std::size_t kManyCells = 512;
  return cells < kManyCells ? 256 : 2048;
}

}  // namespace

Table::Table(std::vector<Line> cells, const std::vector<std::int64_t>& distinct, Interval domain)
    : known_(known_ranges(cells.size())),
      size_(static_cast<int>(cells.size())),
      domain_(domain),
      x_(size_),
      before_(size_ + 1),
      tree_(std::move(cells)) {
  const std::size_t count = tree_.size();
  tree_.resize(2 * count);
  for (int c = 0; c < size_; ++c) {
    x_[c] = tree_[c].x;
    least_rss_ += tree_[c].rss;
    before_[c + 1] = before_[c] + (distinct.empty() ? 1 : distinct[c]);
    tree_[size_ + c] = tree_[c];
  }
  for (std::size_t node = count - 1; node > 0; --node) {
    tree_[node] = tree_[2 * node] + tree_[2 * node + 1];
  }
}

Line Table::range(int begin, int end) const {
  Known& known = known_[(begin * std::size_t{37} + end) & (known_.size() - 1)];
  if (known.begin == begin && known.end == end) return known.line;
  known = {begin, end, {}};
  Line low;
  Line high;
  for (begin += size_, end += size_; begin < end; begin /= 2, end /= 2) {
    if (begin % 2 != 0) low = low + tree_[begin++];
    if (end % 2 != 0) high = high + tree_[--end];
  }
  return known.line = low + high;
}

void Table::charge(Prices prices) {
  prices_ = std::move(prices);
  levels_.resize(prices_.level ? size_ : 0);
  std::transform(x_.begin(), x_.begin() + levels_.size(), levels_.begin(), prices_.level);
  outliers_.clear();
  for (int c = 0; c < size_ && prices_.ample_points > 2 && prices_.point > 0.0; ++c) {
    if (outlyingness(c) > 1.0) outliers_.push_back(c);
  }
  total_ = range(0, size_).total();
}

// Above 1 for one row that is far from the next point on each side, and from the line through the
// next two. The corner of a step or a bend is on one of those lines.
double Table::outlyingness(int cell) const {
  constexpr double kPricesOfOutlier = 3.0;
  const Line& point = (*this)[cell];
  if (point.rss > 0.0) return 0.0;
  const double most = kPricesOfOutlier * prices_.point * level(cell) / point.weight;
  double least = HUGE_VAL;
  const auto is_close = [&](double y) {
    least = std::min(least, (y - point.y) * (y - point.y));
    return least <= most;
  };
  for (const int side : {-1, 1}) {
    const int second = cell + 2 * side;
    if (second < 0 || second >= size_) continue;
    const Line& next = (*this)[cell + side];
    if (is_close(next.y) || is_close((next + (*this)[second])(point.x))) return 0.0;
  }
  return least / most;
}

double Table::price_of_missing(std::int64_t missing, int begin, int end) const {
  const auto outlier = std::lower_bound(outliers_.begin(), outliers_.end(), begin);
  const bool is_barred = outlier != outliers_.end() && *outlier < end;
  return static_cast<double>(missing) * (is_barred ? total_ : prices_.point * level(begin));
}

Table Table::evened() const {
  constexpr double kMostDiscount = 1e30;  // so that no weight underflows
  std::vector<Line> cells(tree_.begin() + size_, tree_.end());
  std::vector<std::int64_t> distinct(size_);
  for (int c = 0; c < size_; ++c) {
    for (double* sum : {&cells[c].weight, &cells[c].spread, &cells[c].rss}) *sum /= level(c);
    distinct[c] = before_[c + 1] - before_[c];
  }
  for (const int c : outliers_) cells[c].weight /= std::min(outlyingness(c), kMostDiscount);
  Table table(std::move(cells), distinct, domain_);
  Prices even = prices_;
  even.level = nullptr;
  table.charge(std::move(even));
  return table;
}

Knot Table::jump_to(int cell) const { return {jump_between(x_[cell - 1], x_[cell]), cell, true}; }

Knot Table::knot(double x) const {
  return {x, static_cast<int>(std::lower_bound(x_.begin(), x_.end(), x) - x_.begin())};
}

Knots Table::placed(Knots knots) const {
  for (Knot& each : knots) each.cell = knot(each.x).cell;
  if (!knots.empty()) knots.back() = last();
  return knots;
}

int Table::earliest_after(const Knot& a, std::int64_t points) const {
  if (a.cell + 1 >= size_) return size_;
  const auto from = before_.begin() + a.cell;
  const auto to = from + std::min<std::int64_t>(points, size_ - a.cell) + 1;
  return static_cast<int>(std::lower_bound(from + 2, to, *from + points) - before_.begin()) - 1;
}

int Table::latest_before(const Knot& b, std::int64_t points) const {
  const int end = end_of(b);
  if (end < 2) return -1;
  const auto to = before_.begin() + end;
  const auto from = to - std::min<std::int64_t>(points, end);
  return static_cast<int>(std::upper_bound(from, to - 1, *to - points) - before_.begin()) - 1;
}

bool Table::is_exact_at(const Knots& knots) const {
  return std::all_of(knots.begin() + 1, knots.end() - 1, [&](const Knot& knot) {
    return (*this)[knot.cell - 1].spread == 0.0 && (*this)[knot.cell].spread == 0.0;
  });
}

void Table::choose_kinds(Knots& knots) const {
  if (!allows_jumps()) return;
  Line left = between(knots[0], knots[1]);
  for (std::size_t j = 1; j + 1 < knots.size(); ++j) {
    const Line right = between(knots[j], knots[j + 1]);
    const double apart = left.rss + right.rss + jump_price(knots[j].cell);
    knots[j].jumps =
        left.spread > 0.0 && right.spread > 0.0 && apart < joined_rss(left, right, knots[j].x);
    left = across(left, knots[j]) + right;
  }
}

void Table::make_room(Knots& knots, std::int64_t points) const {
  const std::size_t last = knots.size() - 1;
  for (std::size_t j = 1; j < last; ++j) {
    if (knots[j].jumps) knots[j] = jump_to(std::clamp(knots[j].cell, 1, size_ - 1));
    const Knot least = on(std::min(earliest_after(knots[j - 1], points), size_ - 1));
    if (knots[j].x < least.x) knots[j] = least;
  }
  for (std::size_t j = last - 1; j > 0; --j) {
    const Knot most = on(std::max(latest_before(knots[j + 1], points), 0));
    if (knots[j].cell > most.cell || knots[j].x > most.x) knots[j] = most;
  }
}

double Table::rss(const Knots& knots) const {
  Line left;
  for (std::size_t j = 1; j < knots.size(); ++j) {
    left = across(left + between(knots[j - 1], knots[j]), knots[j]);
  }
  return left.rss;
}

double Table::unpriced_rss(const Knots& knots) const {
  Line left;
  for (std::size_t j = 1; j < knots.size(); ++j) {
    left = (left + range(knots[j - 1].cell, knots[j].cell)).seen_from(knots[j].x);
    if (knots[j].jumps) left.weight = 0.0;
  }
  return left.rss;
}

int first_swing(const Table& table, const Knots& knots, Interval limits) {
  if (limits.upper == HUGE_VAL) return 0;
  const Sides sides(table, knots);
  for (int j = 1; j + 1 < static_cast<int>(knots.size()); ++j) {
    const double x = knots[j].x;
    if (table.is_on_cell(knots[j])) continue;
    for (const double y : {sides.line(j - 1)(x), sides.line(j)(x)}) {
      if (y < limits.lower || y > limits.upper) return j;
    }
  }
  return 0;
}

Sides::Sides(const Table& table, const Knots& knots)
    : own(knots.size() - 1), left(knots.size()), right(knots.size()) {
  for (std::size_t j = 0; j < own.size(); ++j) {
    own[j] = table.between(knots[j], knots[j + 1]);
    left[j + 1] = table.across(left[j] + own[j], knots[j + 1]);
  }
  for (std::size_t j = own.size(); j-- > 0;) {
    right[j] = table.across(right[j + 1] + own[j], knots[j]);
  }
}

}  // namespace fastcurve::core::segments
