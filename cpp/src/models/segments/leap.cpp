#include "models/segments/leap.hpp"

#include <algorithm>

#include "runtime/parallel.hpp"

namespace fastcurve::core::segments {
namespace {

// Ten to a segment at the limit of segments.
constexpr int kMostLeapPlaces = 1024;
// Two knots can join any line to any other, so a start that has fallen behind by more is out.
constexpr double kKnotsToCatchUp = 2.0;

}  // namespace

Knots priced_chain(const Table& table, std::int64_t min_points, double price) {
  struct Part {
    Knot knot;
    Line line;  // all before the knot, seen from it
    Line span;  // from the knot to the present place
    int before = -1;
  };
  const int stride = (table.size() - 1) / kMostLeapPlaces + 1;
  const int latest = table.latest_before(table.last(), min_points);
  std::vector<Part> parts{{table.first(), {}, {}}};
  std::vector<int> open{0};
  for (int cell = 0, end = 0; cell < table.size(); cell = end) {
    poll_interrupt();
    end = cell + stride <= latest ? cell + stride : table.size();
    const Knot here = end < table.size() ? table.on(end) : table.last();
    const Line block = table.range(cell, end);
    const Line ahead = table.range(end, std::min(end + 2 * stride, table.size()));
    const Line next = ahead.weight > 0.0 ? ahead.seen_from(here.x) : ahead;
    Part best{here, {}, {}};
    double least = HUGE_VAL;
    for (const int start : open) {
      Part& part = parts[start];
      part.span = part.span + block;
      const double apart = part.line.rss + part.span.rss;
      if (apart + next.rss >= least || table.earliest_after(part.knot, min_points) > end) continue;
      Line line = part.line + part.span;
      if (const double jumping = apart + table.jump_price(part.knot.cell); jumping < line.rss) {
        line = part.span;
        line.rss = jumping;
      }
      line.rss += price + table.short_price(part.knot.cell, table.end_of(here));
      const double score = std::min((next + line).rss, next.rss + line.rss + table.jump_price(end));
      if (!(score < least)) continue;
      least = score;
      best = {here, line.seen_from(here.x), {}, start};
    }
    if (best.before < 0) continue;
    const auto is_out = [&](int start) {
      return parts[start].line.rss + parts[start].span.rss > least + kKnotsToCatchUp * price;
    };
    open.erase(std::remove_if(open.begin(), open.end(), is_out), open.end());
    open.push_back(static_cast<int>(parts.size()));
    parts.push_back(best);
  }
  if (parts.back().knot.cell < table.size()) return {};
  Knots knots;
  for (int at = static_cast<int>(parts.size()) - 1; at >= 0; at = parts[at].before) {
    knots.push_back(parts[at].knot);
  }
  std::reverse(knots.begin(), knots.end());
  table.choose_kinds(knots);
  return knots;
}

}  // namespace fastcurve::core::segments
