// What a Batch holds.
#pragma once

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "drivers/batch/accelerator.hpp"
#include "drivers/batch/held.hpp"

namespace fastcurve::core {

/// Null if the series has no entry in this ascending list.
template <class Entry>
const Entry* entry_of(const std::vector<Entry>& entries, std::size_t series) {
  if (series < entries.size() && entries[series].series == series) return &entries[series];
  const auto found = std::partition_point(
      entries.begin(), entries.end(), [&](const Entry& entry) { return entry.series < series; });
  return found != entries.end() && found->series == series ? &*found : nullptr;
}

struct BatchContents {
  /// A series that the model was given alone.
  struct Member {
    std::size_t series = 0;
    std::int64_t n = 0;
    std::shared_ptr<const Fit> fit;
    const std::string* reason = nullptr;  // if there is no fit
  };

  /// Null if the series is the accelerator's.
  const Member* member(std::size_t series) const;
  /// For a series of the accelerator's: its rows, unless its errors are surely the textbook's.
  std::optional<Data> rows_to_test(std::size_t series) const;
  /// Call it once all members are there, with `names` holding those that are known beforehand.
  void gather_parameters();

  std::size_t size = 0;
  std::vector<Member> members;              // by series
  std::unordered_set<std::string> reasons;  // each once, as millions may be alike
  std::vector<std::string> names;
  bool common_names = true;

  std::unique_ptr<Accelerator> accelerator;
  NoiseMode noise = NoiseMode::automatic;
  Arenas arenas;
  std::unique_ptr<const HeldRows> held;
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
