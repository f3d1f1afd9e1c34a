// What a Batch holds.
#pragma once

#include <optional>

#include "drivers/batch/accelerator.hpp"
#include "drivers/batch/held.hpp"

namespace fastcurve::core {

struct BatchContents {
  /// A series that the model was given alone.
  struct Member {
    std::size_t series = 0;
    std::int64_t n = 0;
    std::shared_ptr<const Fit> fit;
    std::shared_ptr<const std::string> reason;  // if there is no fit
  };

  /// Null if the series is the accelerator's.
  const Member* member(std::size_t series) const;
  /// Call it once all members are there, with `names` holding those that are known beforehand.
  void gather_parameters();

  std::size_t size = 0;
  std::vector<Member> members;  // by series
  std::vector<std::string> names;
  bool common_names = true;

  std::unique_ptr<Accelerator> accelerator;
  Arenas arenas;
  std::optional<HeldRows> held;
  std::vector<HeldRows::Entry> untested;  // by series
};

/// Runs body(begin, end) over [0, count) on threads, in runs short enough to balance uneven work.
void for_each_series(std::size_t count, double nanoseconds_each,
                     const std::function<void(std::size_t, std::size_t)>& body);

/// Cuts (count, n) values into runs for body(first series, series, first x, how many x), on
/// threads. A run is either of whole series, or a part of one.
void for_each_value_run(
    std::size_t count, std::size_t n,
    const std::function<void(std::size_t, std::size_t, std::size_t, std::size_t)>& body);

}  // namespace fastcurve::core
