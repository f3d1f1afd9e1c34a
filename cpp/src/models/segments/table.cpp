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

Knot Table::knot(double x) const {
  return {x, static_cast<int>(std::lower_bound(x_.begin(), x_.end(), x) - x_.begin())};
}

Knots Table::placed(Knots knots) const {
  for (Knot& each : knots) each = knot(each.x);
  knots.back() = last();
  return knots;
}

int Table::earliest_after(const Knot& a, std::int64_t points) const {
  if (a.cell + 1 >= size_) return size_;
  const auto from = before_.begin() + a.cell;
  const auto to = from + std::min<std::int64_t>(points, size_ - a.cell) + 1;
  return static_cast<int>(std::lower_bound(from + 2, to, *from + points) - before_.begin()) - 1;
}

int Table::latest_before(const Knot& b, std::int64_t points) const {
  const int end = b.cell + (is_on_cell(b) ? 1 : 0);
  if (end < 2) return -1;
  const auto to = before_.begin() + end;
  const auto from = to - std::min<std::int64_t>(points, end);
  return static_cast<int>(std::upper_bound(from, to - 1, *to - points) - before_.begin()) - 1;
}

void Table::make_room(Knots& knots, std::int64_t points) const {
  const std::size_t last = knots.size() - 1;
  for (std::size_t j = 1; j < last; ++j) {
    const Knot least = on(std::min(earliest_after(knots[j - 1], points), size_ - 1));
    if (knots[j].x < least.x) knots[j] = least;
  }
  for (std::size_t j = last - 1; j > 0; --j) {
    const Knot most = on(std::max(latest_before(knots[j + 1], points), 0));
    if (knots[j].x > most.x) knots[j] = most;
  }
}

double Table::rss(const Knots& knots) const {
  Line left;
  for (std::size_t j = 1; j < knots.size(); ++j) {
    left = (left + between(knots[j - 1], knots[j])).seen_from(knots[j].x);
  }
  return left.rss;
}

Sides::Sides(const Table& table, const Knots& knots)
    : own(knots.size() - 1), left(knots.size()), right(knots.size()) {
  for (std::size_t j = 0; j < own.size(); ++j) {
    own[j] = table.between(knots[j], knots[j + 1]);
    left[j + 1] = (left[j] + own[j]).seen_from(knots[j + 1].x);
  }
  for (std::size_t j = own.size(); j-- > 0;) {
    right[j] = (right[j + 1] + own[j]).seen_from(knots[j].x);
  }
}

}  // namespace fastcurve::core::segments
