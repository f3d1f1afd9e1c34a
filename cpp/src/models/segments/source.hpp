// Turns the rows into a table: exactly if they are few, and else in detail only where it matters.
#pragma once

#include <memory>

#include "models/segments/bins.hpp"

namespace fastcurve::core::segments {

class Source {
 public:
  /// Reads the rows, of which some count. Segments will be asked to cover `min_points` distinct x.
  Source(const Rows& rows, const Survey& found, std::int64_t min_points);
  /// The same for knots that are given: ascending, ends included, and in the caller's units.
  Source(const Rows& rows, const Survey& found, const std::vector<double>& knots);

  const Units& units() const { return units_; }
  const Table& table() const { return *table_; }
  /// The table as it is now, for use after the rows are gone.
  std::shared_ptr<const Table> shared_table() const { return table_; }

  /// For this table and all later ones.
  void charge(const Prices& prices);

  /// Whether some cells are sums over a range of x.
  bool is_coarse() const { return is_coarse_; }
  int rows_per_bin() const;
  /// The RSS that those sums may show for exact data.
  double rounding() const { return bins_ ? bins_->rounding() : 0.0; }

  /// Refines the bins around each knot that touches a closed one, which takes a pass, and places
  /// the knots in the new table. Returns whether there were any. Otherwise it is exact for them.
  bool refine_around(Knots& knots);

  /// A far smaller table that is as fine near these knots. Only after a refinement.
  Table thinned(const Knots& knots) const;

 private:
  void read(const Survey& found, std::int64_t min_points);
  bool sum_segments(const std::vector<double>& knots, double least_rss_share);
  bool fill_counted_bins(const Survey& found);
  void fill_ranked_bins(const std::vector<double>& x);
  void tabulate_bins();

  const Rows& rows_;
  Units units_;
  std::unique_ptr<Bins> bins_;
  std::shared_ptr<Table> table_;
  Prices prices_;
  bool is_coarse_ = false;
};

}  // namespace fastcurve::core::segments
