// Dynamic programming for flat levels over every point: slower than on blocks, but it can hold the
// levels to a least length and to any count.
#pragma once

#include "models/segments/partition.hpp"

namespace fastcurve::core::segments {

class Sweep {
 public:
  /// Every y lies within `levels`.
  Sweep(const Series& series, std::size_t min_points, Interval levels);

  Starts at_price(double price) const;
  /// It is the quicker the nearer this count comes to being the best at `price`.
  Starts with_count(std::size_t count, double price) const;

 private:
  /// Lets a level start at `start`, and returns the best that ends min_points later.
  Envelope::Best advance(Envelope& envelope, std::size_t start, double cost) const;
  /// For each point, the best levels of all before it, each with its price.
  std::vector<Envelope::Best> costs_before(double price) const;
  Starts within(std::size_t count, double price, const std::vector<Envelope::Best>& after,
                double ceiling) const;

  Series series_;
  std::size_t min_points_;
  Interval levels_;
  std::vector<Run> ahead_;  // for each point, the min_points - 1 that follow it
};

}  // namespace fastcurve::core::segments
