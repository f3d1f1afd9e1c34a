#include "models/segments/envelope.hpp"

#include <algorithm>

namespace fastcurve::core::segments {

void Envelope::offer(std::size_t start, double cost) {
  if (!(cost < HUGE_VAL)) return;
  if (spare_.size() <= 2 * count_) spare_.resize(4 * count_ + 16);
  Piece* next = spare_.data();
  double lower = levels_.lower;
  double covered = lower;
  for (std::size_t i = 0; i < count_; ++i) {
    const Piece& piece = pieces_[i];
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
    if (from > covered) *next++ = {from, {0.0, 0.0, cost}, start};
    *next++ = {covered = to, run, piece.start};
  }
  if (covered < levels_.upper) *next++ = {levels_.upper, {0.0, 0.0, cost}, start};
  count_ = next - spare_.data();
  pieces_.swap(spare_);
}

Envelope::Best Envelope::add(const Run& points) {
  Best best;
  for (std::size_t i = 0; i < count_; ++i) {
    Piece& piece = pieces_[i];
    piece.run = piece.run + points;
    best.start = piece.run.rss < best.cost ? piece.start : best.start;
    best.cost = std::min(best.cost, piece.run.rss);
  }
  return best;
}

Envelope::Best Envelope::best_with(const Run& points) const {
  Best best;
  for (std::size_t i = 0; i < count_; ++i) {
    const Piece& piece = pieces_[i];
    const double cost = (piece.run + points).rss;
    if (cost < best.cost) best = {cost, piece.start};
  }
  return best;
}

}  // namespace fastcurve::core::segments
