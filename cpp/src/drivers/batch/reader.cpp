#include "drivers/batch/reader.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <tuple>

#include "rows/rows.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

using Dimension = Series::Dimension;

// A block of a grid has about this many points, so that it stays in the second cache level.
constexpr std::size_t kBlockPoints = 24576;

}  // namespace

SeriesReader::SeriesReader(const Series& series)
    : series_(series), data_(series.data), width_(kBlockGrain) {
  if (data_.weighting == Weighting::none) data_.w = {};
  for (const Dimension& dimension : series.dimensions) size_ *= dimension.size;
  const std::size_t rows = size_ > 0 ? Rows(data_).size() : 0;
  if (is_grid()) {
    width_ *= kBlockPoints / std::max<std::size_t>(rows, 1) / kBlockGrain + 1;
    choose_direction();
    return;
  }
  if (!series.dimensions.empty()) refuse("give groups or dimensions, not both");
  if (rows != series.groups->rows) {
    refuse("x and groups must have the same length, got ", rows, " and ", series.groups->rows);
  }
  along_.size = size_ = series.groups->size();
  if (!series.groups->places.empty()) put_in_order();
}

Data SeriesReader::at(std::size_t series) const {
  Data data = data_;
  if (!is_grid()) {
    for (const auto& [column, stride] : kSeriesColumns) {
      data.*column = moved(data.*column, (data.*column).stride, series_.groups->starts[series]);
      (data.*column).size = length(series);
    }
  }
  for (auto along = series_.dimensions.rbegin(); along != series_.dimensions.rend(); ++along) {
    for (const auto& [column, stride] : kSeriesColumns) {
      data.*column = moved(data.*column, *along.*stride, series % along->size);
    }
    series /= along->size;
  }
  return data;
}

bool SeriesReader::shares(std::ptrdiff_t Dimension::* column) const {
  const auto stays = [&](const Dimension& along) { return along.size == 1 || along.*column == 0; };
  return is_grid() && std::all_of(series_.dimensions.begin(), series_.dimensions.end(), stays);
}

bool SeriesReader::shares_design() const {
  return shares(&Dimension::x) && shares(&Dimension::w) && shares(&Dimension::mask);
}

// Joins dimensions that continue one another, and takes the one whose series lie closest in y,
// unless it is too short to fill a block.
void SeriesReader::choose_direction() {
  std::vector<std::pair<Dimension, std::size_t>> found;  // with the step between neighbours
  std::size_t step = 1;
  for (auto along = series_.dimensions.rbegin(); along != series_.dimensions.rend(); ++along) {
    if (along->size == 1) continue;
    const auto continues = [&](const auto& column) {
      const Dimension& inner = found.back().first;
      return *along.*column.second ==
             inner.*column.second * static_cast<std::ptrdiff_t>(inner.size);
    };
    if (!found.empty() && std::all_of(kSeriesColumns.begin(), kSeriesColumns.end(), continues)) {
      found.back().first.size *= along->size;
    } else {
      found.emplace_back(*along, step);
    }
    step *= along->size;
  }
  const auto merit = [](const Dimension& along) {
    return std::pair(std::min(along.size, kBlockGrain), -std::abs(along.y));
  };
  for (const auto& direction : found) {
    if (merit(direction.first) > merit(along_)) std::tie(along_, step_) = direction;
  }
}

std::size_t SeriesReader::block_count() const {
  return size_ > 0 ? size_ / along_.size * ((along_.size + width_ - 1) / width_) : 0;
}

Block SeriesReader::block(std::size_t index) const {
  const std::size_t blocks_per_line = (along_.size + width_ - 1) / width_;
  const std::size_t line = index / blocks_per_line;
  const std::size_t start = index % blocks_per_line * width_;
  return {(line / step_ * along_.size + start) * step_ + line % step_, step_,
          std::min(width_, along_.size - start)};
}

void SeriesReader::refuse_in(std::size_t series, const std::invalid_argument& error) const {
  if (!is_grid()) Rows(series_.data).validate();  // names a row of the data, not of its group
  std::string index = is_grid() ? "" : std::to_string(series);
  for (auto along = series_.dimensions.rbegin(); along != series_.dimensions.rend(); ++along) {
    index.insert(0, std::to_string(series % along->size) + (index.empty() ? "" : ", "));
    series /= along->size;
  }
  refuse(index.empty() ? "" : "in series [" + index + "], ", error.what());
}

}  // namespace fastcurve::core
