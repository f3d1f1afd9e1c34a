// The one way into a fit's data: tiles of doubles, whatever the caller's types, strides and masks.
#pragma once

#include <algorithm>
#include <vector>

#include "fastcurve/core/data.hpp"
#include "runtime/parallel.hpp"
#include "simd/kernels.hpp"

namespace fastcurve::core {

/// Rows held by value. Each one counts: x and y are finite and w is positive.
struct Points {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> w;

  std::size_t size() const { return x.size(); }
  void reserve(std::size_t n);
  void clear();
  void append(const Points& other);
  void push_back(double x_value, double y_value, double weight) {
    x.push_back(x_value);
    y.push_back(y_value);
    w.push_back(weight);
  }
};

class Rows {
 public:
  /// Three converted columns of this length stay in the first two cache levels, and sums over so
  /// few rows round little.
  static constexpr std::size_t kTileRows = 2048;

  /// Checks the lengths. Values are checked as they are read, or by `validate`.
  explicit Rows(const Data& data);

  std::size_t size() const { return data_.x.size; }
  const Data& data() const { return data_; }

  /// True weights are those in the tiles times 2^weight_exponent, as 1 / sigma^2 may not fit a
  /// double.
  int weight_exponent() const { return -2 * sigma_exponent_; }

  /// Calls body(tile, first_row) over the rows [begin, end), unchecked: the fast way to read. A
  /// masked row has weight 0, and a sigma that is not positive has become a negative weight.
  template <class Body>
  void for_each_tile(std::size_t begin, std::size_t end, const Body& body) const {
    std::vector<double> buffer(in_place_ ? 0 : 4 * std::min(kTileRows, end - begin));
    for (std::size_t at = begin; at < end; at += kTileRows) {
      if (at % Chunks::kGrain == 0 && size() > Chunks::kGrain) poll_interrupt();
      body(tile(at, std::min(kTileRows, end - at), buffer.data()), at);
    }
  }

  /// Appends the rows that count, of at most kTileRows. Throws for the first bad value, naming it.
  void append_checked(const simd::Tile& tile, std::size_t first_row, Points& points) const;

  /// A tile of only the rows that count: `tile` itself if all do, else a copy held in `space`.
  /// Throws for the first bad value.
  simd::Tile checked(const simd::Tile& tile, std::size_t first_row, Points& space) const;

  /// Throws for the first bad value, if there is one. Call it when sums come out non-finite.
  void validate() const;

  /// Every row that counts, checked.
  Points all() const;

  /// The good rows among `count` <= size() that are spread over the array, its ends included.
  Points sample(std::size_t count) const;

 private:
  simd::Tile tile(std::size_t begin, std::size_t n, double* buffer) const;
  template <class Read>
  simd::Tile assemble(std::size_t n, double* buffer, const Read& read) const;
  void refuse_unless_left_out(const simd::Tile& tile, std::size_t i, std::size_t row) const;

  Data data_;
  bool in_place_;
  int sigma_exponent_ = 0;
};

/// The index of the largest |y| among at least one point.
std::size_t largest_y(const Points& points);

/// Throws the error for data in which no row counts.
[[noreturn]] void refuse_no_rows(const Data& data);

}  // namespace fastcurve::core
