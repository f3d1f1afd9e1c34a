#include "models/segments/envelope.hpp"

#include <algorithm>

namespace fastcurve::core::segments {

void Envelope::offer(std::size_t start, double cost) {
  if (!(cost < HUGE_VAL)) return;
  spare_.clear();
  double lower = levels_.lower;
  double covered = lower;
  for (const Piece& piece : pieces_) {
    const Run& run = piece.run;
    const double room = cost - run.rss;
    double from = lower;
    double to = lower = piece.upper;
    if (!(room > 0.0)) continue;
    const double farthest = std::max(run.mean - from, to - run.mean);
    if (run.weight * farthest * farthest > room) {
      const double reach = std::sqrt(room / run.weight);
      from = std::max(from, run.mean - reach);
      to = std::min(to, run.mean + reach);
      if (from > to) continue;
    }
    if (from > covered) spare_.push_back({from, {0.0, 0.0, cost}, start});
    spare_.push_back({covered = to, run, piece.start});
  }
  if (covered < levels_.upper) spare_.push_back({levels_.upper, {0.0, 0.0, cost}, start});
  pieces_.swap(spare_);
}

Envelope::Best Envelope::add(const Run& points) {
  Best best;
  for (Piece& piece : pieces_) {
    piece.run = piece.run + points;
    if (piece.run.rss < best.cost) best = {piece.run.rss, piece.start};
  }
  return best;
}

Envelope::Best Envelope::best_with(const Run& points) const {
  Best best;
  for (const Piece& piece : pieces_) {
    const double cost = (piece.run + points).rss;
    if (cost < best.cost) best = {cost, piece.start};
  }
  return best;
}

}  // namespace fastcurve::core::segments
