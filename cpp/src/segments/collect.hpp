// Rows as cells: in the table's units, in order of x, and with equal x merged.
#pragma once

#include <algorithm>
#include <numeric>

#include "segments/source.hpp"

namespace fastcurve::core::segments {

std::vector<Line> collect_all(const Rows& rows, const Units& units);

/// The cells of each bin that is wanted, in one threaded pass over rows that have been checked.
std::vector<std::vector<Line>> collect_bins(const Rows& rows, const Units& units,
                                            const Cells& edges, const std::vector<char>& wanted);

/// A stable sort by x_of(item). Dealing the items into as many equal slots leaves little to
/// compare unless x is clustered.
template <class Item, class XOf>
void sort_by_x(std::vector<Item>& items, const XOf& x_of) {
  const auto less = [&](const Item& a, const Item& b) { return x_of(a) < x_of(b); };
  if (std::is_sorted(items.begin(), items.end(), less)) return;
  const auto [least, most] = std::minmax_element(items.begin(), items.end(), less);
  const double start = x_of(*least);
  const auto last_slot = static_cast<double>(items.size() - 1);
  const double density = last_slot / (x_of(*most) - start);
  const auto slot = [&](const Item& item) {
    const double at = (x_of(item) - start) * density;
    return static_cast<std::size_t>(static_cast<std::int64_t>(at < last_slot ? at : last_slot));
  };
  std::vector<std::size_t> next(items.size() + 1);
  for (const Item& item : items) ++next[slot(item) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Item> dealt(items.size());
  for (const Item& item : items) dealt[next[slot(item)]++] = item;
  constexpr std::size_t kMostInserted = 16;  // beyond this, insertion is slower than merging
  for (std::size_t s = 0, begin = 0; s < items.size(); begin = next[s++]) {
    if (next[s] - begin > kMostInserted) {
      std::stable_sort(dealt.begin() + begin, dealt.begin() + next[s], less);
    }
  }
  for (std::size_t i = 0; i < dealt.size(); ++i) {
    std::size_t to = i;
    for (; to > 0 && less(dealt[i], items[to - 1]); --to) items[to] = items[to - 1];
    items[to] = dealt[i];
  }
}

}  // namespace fastcurve::core::segments
