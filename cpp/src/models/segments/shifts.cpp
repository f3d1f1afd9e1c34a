#include "models/segments/shifts.hpp"

namespace fastcurve::core::segments {

Starts choose_levels(const Task& task, const SortedSeries& series, double rss_floor) {
  const Series points = series.points();
  double sum = 0.0;
  for (std::size_t i = 1; i < points.size; ++i) sum += (points[i - 1] + points[i]).rss;
  const Partitions partitions(points, std::max<std::int64_t>(task.options.min_points, 1),
                              rss_floor);
  return partitions.at_price(3.0 * std::log(points.size) * sum / points.size);
}

}  // namespace fastcurve::core::segments
