// Turns the rows into a table: exactly if they are few, and else in detail only where it matters.
#pragma once

#include <memory>

#include "cells/cell_sums.hpp"
#include "segments/table.hpp"

namespace fastcurve::core::segments {

/// The table's x, y and weights, which are near 1 whatever the caller's.
struct Units {
  explicit Units(const Survey& found);

  /// Exact both ways for the data's x.
  double to_table(double x) const { return x * x_scale - x_shift; }
  double to_caller(double x) const { return (x + x_shift) / x_scale; }

  double x_scale;
  double x_shift;
  Interval domain;  // in these units
  CellUnits y;      // its weight exponent is even
};

/// Large data starts as bins, each summed into one cell. Opening a bin gives each x in it a cell.
class Source {
 public:
  /// Reads the rows, of which some count. Segments will be asked to cover `min_points` distinct x.
  Source(const Rows& rows, const Survey& found, std::int64_t min_points);
  /// The same for knots that are given: ascending, ends included, and in the caller's units.
  Source(const Rows& rows, const Survey& found, const std::vector<double>& knots);

  const Units& units() const { return units_; }
  const Table& table() const { return *table_; }

  /// Whether some cells are sums over a range of x.
  bool is_coarse() const { return closed_ > 0; }
  int rows_per_bin() const { return static_cast<int>(rows_.size() / bins_.size()); }

  /// Opens the bins around each knot that lies in a closed one, which takes a pass, and places the
  /// knots in the new table. Returns whether there were any. Otherwise the table is exact for them.
  bool open_around(Knots& knots);

  /// The RSS that the sums of bins may show for exact data.
  double rounding() const { return rounding_; }

  /// About how much RSS these knots may owe to lying in closed bins.
  double blur(const Knots& knots) const;

 private:
  struct Bin {
    Line sum;
    std::int64_t distinct = 2;  // at least; a closed bin's line needs two
    bool is_open = false;
    std::vector<Line> cells;
  };

  void read(const Survey& found, std::int64_t min_points);
  bool sum_segments(const std::vector<double>& knots, double least_rss_share);
  bool fill_equal_bins(const Survey& found);
  void fill_ranked_bins(const std::vector<double>& x);
  void set_bins(std::vector<double> edges);
  std::vector<char> sum_bins(const CellSums& sums);
  void open(const std::vector<char>& wanted);
  void build_table();
  std::size_t bin_of(const Knot& knot) const;

  const Rows& rows_;
  Units units_;
  std::unique_ptr<Cells> edges_;
  std::vector<Bin> bins_;
  std::size_t closed_ = 0;
  double rounding_ = 0.0;
  std::unique_ptr<Table> table_;
};

}  // namespace fastcurve::core::segments
