// Reads a Tile a vector at a time, neutralising the rows that do not count.
#pragma once

#include "simd/kernels.hpp"
#include "simd/kernels/vector.hpp"

namespace fastcurve::simd {
namespace {

struct RowVectors {
  Vec x;
  Vec y;
  Vec w;
};

/// A row that does not count comes out as (inside, 0) with weight 0.
template <bool Weighted, bool OmitNan>
class RowReader {
 public:
  static constexpr bool kWeighted = Weighted;
  static constexpr bool kAllCount = !Weighted && !OmitNan;

  RowReader(const Tile& tile, double inside, double w_scale)
      : tile_(tile), inside_(splat(inside)), w_scale_(splat(w_scale)) {}

  std::size_t size() const { return tile_.n; }

  /// Call once for each `rows` that are read.
  FASTCURVE_INLINE void prefetch(std::size_t at, std::size_t rows) const {
    constexpr std::size_t kRowsPerLine = 8;
    for (std::size_t i = 0; i < rows; i += kRowsPerLine) {
      prefetch_ahead(tile_.x + at + i);
      prefetch_ahead(tile_.y + at + i);
      if constexpr (Weighted) prefetch_ahead(tile_.w + at + i);
    }
  }

  FASTCURVE_INLINE RowVectors read(std::size_t at) {
    RowVectors row{load(tile_.x + at), load(tile_.y + at), splat(1.0)};
    if constexpr (!kAllCount) {
      if constexpr (Weighted) row.w = load(tile_.w + at);
      if constexpr (OmitNan) {
        const Vec square = max(row.x * row.x, max(row.y * row.y, Vec{}));
        if constexpr (Weighted) {
          largest_ = max(row.w != 0.0 ? max(row.w, square) : Vec{}, largest_);
          lightest_ = min(row.w, lightest_);
          row.w = row.w >= 0.0 ? row.w : Vec{};
        } else {
          largest_ = max(square, largest_);
        }
        // NOLINTNEXTLINE(misc-redundant-expression): false for NaN
        row.w = ((row.x == row.x) & (row.y == row.y)) ? row.w : Vec{};
      } else {
        lightest_ = min(row.w, lightest_);
      }
      const auto counts = row.w != 0.0;
      row.x = counts ? row.x : inside_;
      row.y = counts ? row.y : Vec{};
      count_ += Weighted ? (counts ? splat(1.0) : Vec{}) : row.w;
      if constexpr (Weighted) row.w *= w_scale_;
    }
    lower_ = min(lower_, row.x);
    upper_ = max(upper_, row.x);
    return row;
  }

  /// Adds what was seen, once every row has been read.
  FASTCURVE_INLINE void report(Extent& extent) const {
    extent.count += kAllCount ? static_cast<double>(tile_.n) : sum_lanes(count_);
    for (int i = 0; i < kLanes; ++i) {
      if (lane(lower_, i) < extent.lower) extent.lower = lane(lower_, i);
      if (lane(upper_, i) > extent.upper) extent.upper = lane(upper_, i);
      if (lane(lightest_, i) < 0.0 || lane(largest_, i) == HUGE_VAL) extent.suspect = true;
    }
  }

 private:
  Tile tile_;
  Vec inside_;
  Vec w_scale_;
  Vec lower_ = inside_;
  Vec upper_ = inside_;
  Vec count_{};
  Vec lightest_{};
  Vec largest_{};
};

/// Calls body(reader) with the cheapest reader that suits the tile.
template <class Body>
void with_reader(const Tile& tile, double inside, double w_scale, const Body& body) {
  if (tile.w != nullptr && tile.omit_nan) {
    body(RowReader<true, true>(tile, inside, w_scale));
  } else if (tile.w != nullptr) {
    body(RowReader<true, false>(tile, inside, w_scale));
  } else if (tile.omit_nan) {
    body(RowReader<false, true>(tile, inside, w_scale));
  } else {
    body(RowReader<false, false>(tile, inside, w_scale));
  }
}

/// The same, with readers whose size is a multiple of Group: the last few rows get a reader of
/// their own, padded with rows of weight zero, which comes second.
template <std::size_t Group, class Body>
void read_in_groups(const Tile& tile, double inside, double w_scale, const Body& body) {
  const std::size_t rest = tile.n % Group;
  const std::size_t whole = tile.n - rest;
  if (whole > 0) with_reader({tile.x, tile.y, tile.w, whole, tile.omit_nan}, inside, w_scale, body);
  if (rest == 0) return;
  double x[Group];
  double y[Group];
  double w[Group];
  copy_padded(tile.x + whole, rest, x, Group, 0.0);
  copy_padded(tile.y + whole, rest, y, Group, 0.0);
  for (std::size_t i = 0; i < Group; ++i) {
    w[i] = i >= rest ? 0.0 : tile.w != nullptr ? tile.w[whole + i] : 1.0;
  }
  with_reader({x, y, w, Group, tile.omit_nan}, inside, w_scale, body);
}

}  // namespace
}  // namespace fastcurve::simd
