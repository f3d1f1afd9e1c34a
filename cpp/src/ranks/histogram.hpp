// Exact counts of x in bins, of which chosen ones are cut finer by further passes.
#pragma once

#include <cstdint>
#include <vector>

#include "fastcurve/core/slots.hpp"
#include "rows/survey.hpp"

namespace fastcurve::core {

class Histogram {
 public:
  struct Bin {
    std::size_t count = 0;
    Interval x{HUGE_VAL, -HUGE_VAL};  // of its rows
  };

  /// One pass, into this many bins of equal width. Keeps a reference to the rows.
  Histogram(const Rows& rows, const Survey& found, std::size_t bins);

  /// Those of the last pass, in order of x.
  const std::vector<Bin>& bins() const { return bins_; }

  /// One pass that replaces the bins by parts of the chosen ones, which must ascend and each hold
  /// two distinct x. After at most 16 of these, no bin does.
  void refine(const std::vector<std::uint32_t>& chosen);

  /// One pass that copies the x in the chosen bins, in any order. No other pass may follow.
  std::vector<double> gather(const std::vector<std::uint32_t>& chosen);

 private:
  /// A bin's parts are equally wide in the bits of x, which suits any spread of magnitudes.
  struct Cut {
    std::uint64_t start;
    std::uint32_t shift;
    std::uint32_t first_part;
    std::uint32_t last_part;
  };
  struct Level {
    std::vector<std::uint32_t> cut_of;  // for each bin of the pass before: 1 + its cut, or 0
    std::vector<Cut> cuts;
  };

  Level& choose(const std::vector<std::uint32_t>& chosen);
  template <class Result, class Body>
  std::vector<Result> pass(const Result& empty, const Body& body) const;
  void count(std::size_t bins);

  const Rows& rows_;
  bool all_count_;  // then a pass need not read y
  Slots slots_;
  std::vector<Level> levels_;
  std::vector<Bin> bins_;
};

}  // namespace fastcurve::core
