// The rows of series whose noise is tested only when their errors are asked for. That test can take
// a thousand times as long as an accelerated fit, and many callers want only the curves.
#pragma once

#include "drivers/batch/memory.hpp"
#include "drivers/batch/reader.hpp"

namespace fastcurve::core {

/// Keeps each number in its own type, and what the series share once, so it never outgrows the
/// data.
class HeldRows {
 public:
  struct Entry {
    std::size_t series;
    const void* rows;
    std::size_t length;
  };

  explicit HeldRows(const SeriesReader& reader);

  /// The rows stay valid as long as both this and the arena.
  Entry hold(const SeriesReader& reader, std::size_t series, Arena& arena) const;
  Data view(const Entry& entry) const;

 private:
  static constexpr std::ptrdiff_t kNotHeld = -1;

  Data layout_;
  std::array<std::ptrdiff_t, 4> offsets_{};  // of each column within a held row, in bytes
  std::ptrdiff_t row_size_ = 0;
  Arena shared_;
  std::shared_ptr<double[]> readers_copy_;
};

}  // namespace fastcurve::core
