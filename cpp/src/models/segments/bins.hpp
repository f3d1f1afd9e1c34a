// Large data as bins of x. A closed bin is summed into one cell; an open one has a cell for each x.
#pragma once

#include <optional>
#include <vector>

#include "models/segments/table.hpp"
#include "models/segments/units.hpp"
#include "summary/cell_sums.hpp"

namespace fastcurve::core::segments {

/// The line through a cell's rows. Nothing if its spread is under this share of the raw sum, which
/// has then cancelled, as it does around a tie or one huge weight.
std::optional<Line> line_of(const CellSums& sums, const Cells& edges, std::size_t cell,
                            const Units& units, double least_spread_share);

struct Bin {
  Line sum;
  double count = 0.0;
  std::int64_t distinct = 2;  // at least; a closed bin's line needs two
  bool is_sound = false;      // `sum` can stand for it
  bool is_part = false;       // of a bin that has been split
  bool is_open = false;
  std::vector<Line> cells;  // once it is open
};

/// `wanted` has a flag for each bin, and flags only closed ones.
class Bins {
 public:
  /// All closed and not yet summed. `edges` are ascending, and in the caller's units.
  Bins(const Rows& rows, const Units& units, std::vector<double> edges);

  std::size_t size() const { return bins_.size(); }
  const Bin& operator[](std::size_t bin) const { return bins_[bin]; }
  /// For an x of the table.
  std::size_t bin_of(double x) const { return edges_.index().locate(units_.to_caller(x)); }
  bool has_closed() const;
  /// The RSS that the sums may show for exact data.
  double rounding() const { return rounding_; }

  void note_distinct(std::size_t bin, std::int64_t count);

  /// Sums the closed bins, in a pass. Returns those that are not sound, and so must be opened.
  std::vector<char> sum();
  /// In a pass, unless none is wanted.
  void open(const std::vector<char>& wanted);
  /// Splits them into closed parts if opening would cost more, and else opens them.
  void refine(const std::vector<char>& wanted);

  Table table() const;
  /// The table for a search that starts from these knots of the `full` one. The sound bins that
  /// are open are merged again, into runs that are the longer the farther they are from a knot.
  Table thinned(const Table& full, const Knots& knots) const;

 private:
  void split(const std::vector<char>& wanted);

  const Rows& rows_;
  Units units_;
  Cells edges_;
  std::vector<Bin> bins_;
  double rounding_ = 0.0;
};

}  // namespace fastcurve::core::segments
