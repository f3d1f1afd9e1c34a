#include "models/lanes/panels.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <type_traits>

#include "inference/with_noise.hpp"
#include "rows/column.hpp"

namespace fastcurve::core {
namespace {

// Rows a multiple of this many bytes apart, as in a stack of 512 x 512 images, compete for the same
// few places in the cache. Copying them is quicker than reading them in place.
constexpr std::ptrdiff_t kCriticalStride = 2048;

/// The column and its neighbours `stride` bytes apart, if they are best read as they lie.
template <class Number>
std::optional<simd::Panel> in_place(const Column& column, std::ptrdiff_t stride) {
  constexpr bool kDoubles = std::is_same_v<Number, double>;
  constexpr auto kSize = static_cast<std::ptrdiff_t>(sizeof(Number));
  const bool aligned = reinterpret_cast<std::uintptr_t>(column.data) % sizeof(Number) == 0 &&
                       column.stride % kSize == 0 && stride % kSize == 0;
  const bool competing = stride == kSize && column.stride % kCriticalStride == 0;
  if (competing || column.element != (kDoubles ? Element::f64 : Element::f32) || !aligned) {
    return std::nullopt;
  }
  return simd::Panel{kDoubles ? static_cast<const double*>(column.data) : nullptr,
                     column.stride / kSize, stride / kSize,
                     kDoubles ? nullptr : static_cast<const float*>(column.data)};
}

double at(const simd::Panel& panel, std::ptrdiff_t row, std::ptrdiff_t series) {
  return panel.data[row * panel.row_step + series * panel.series_step];
}

/// The column and its neighbours `stride` bytes apart, `series` in all, as doubles: in place, or
/// converted into `buffer` in the order in which they lie.
simd::Panel to_panel(const Column& column, std::ptrdiff_t stride, std::size_t series,
                     std::vector<double>& buffer) {
  if (column.data == nullptr) return {};
  if (const auto panel = in_place<double>(column, stride)) return *panel;
  const bool by_row = stride != 0 && std::abs(stride) < std::abs(column.stride);
  const Column line = by_row ? Column(column.data, series, stride, column.element) : column;
  const std::size_t lines = by_row ? column.size : stride != 0 ? series : 1;
  const std::size_t pitch = line.size | std::size_t{simd::kMaxLanes};  // never a critical stride
  buffer.resize(lines * pitch);
  for (std::size_t i = 0; i < lines; ++i) {
    double* to = buffer.data() + i * pitch;
    const double* from = read(moved(line, by_row ? column.stride : stride, i), 0, line.size, to);
    if (from != to) std::copy_n(from, line.size, to);
  }
  const auto step = static_cast<std::ptrdiff_t>(pitch);
  return by_row ? simd::Panel{buffer.data(), step, 1, nullptr}
                : simd::Panel{buffer.data(), 1, stride != 0 ? step : 0, nullptr};
}

simd::Panel roots_of_weights(const simd::Panels& block, const simd::Panel& w,
                             const simd::Panel& mask, Weighting weighting,
                             std::vector<double>& buffer) {
  if (w.data == nullptr && mask.data == nullptr) return {};
  const bool same = w.series_step == 0 && mask.series_step == 0;
  const auto rows = static_cast<std::ptrdiff_t>(block.rows);
  const auto series = static_cast<std::ptrdiff_t>(same ? 1 : block.series);
  buffer.resize(rows * series);
  for (std::ptrdiff_t i = 0; i < rows; ++i) {
    double* root = buffer.data() + i * series;
    if (w.data == nullptr) {
      std::fill_n(root, series, 1.0);
    } else if (weighting == Weighting::sigma) {
      for (std::ptrdiff_t s = 0; s < series; ++s) {
        const double inverse = 1.0 / at(w, i, s);
        root[s] = inverse == 0.0 ? -1.0 : inverse;
      }
    } else {
      for (std::ptrdiff_t s = 0; s < series; ++s) {
        root[s] = std::copysign(std::sqrt(std::abs(at(w, i, s))), at(w, i, s));
      }
    }
    if (mask.data == nullptr) continue;
    for (std::ptrdiff_t s = 0; s < series; ++s) root[s] = at(mask, i, s) != 0.0 ? 0.0 : root[s];
  }
  return {buffer.data(), series, same ? 0 : 1, nullptr};
}

}  // namespace

simd::NoiseCheck noise_check(NoiseMode mode, Weighting weighting) {
  if (!examines_noise(mode, weighting)) return simd::kTextbookNoise;
  return mode == NoiseMode::automatic ? simd::kTestedNoise : simd::kAnyNoise;
}

std::array<simd::Panel, 4> PanelReader::of_groups(const Block& block, simd::Panels& panels) {
  constexpr std::ptrdiff_t kWidth = SeriesReader::kBlockGrain;
  lengths_.resize(block.count);
  for (std::size_t s = 0; s < block.count; ++s) {
    const std::size_t length =
        reader_.length(block[s]) <= most_rows_ ? reader_.length(block[s]) : 0;
    lengths_[s] = static_cast<double>(length);
    panels.rows = std::max(panels.rows, length);
  }
  panels.lengths = lengths_.data();
  std::array<simd::Panel, 4> columns{};
  const Data first = reader_.at(block.first);
  for (std::size_t c = 0; c < columns.size(); ++c) {
    Column column = first.*kSeriesColumns[c].first;
    if (column.data == nullptr) continue;
    buffers_[c].resize(std::max(buffers_[c].size(), panels.rows * kWidth));
    double* to = buffers_[c].data();
    const auto doubles = in_place<double>(column, 0);
    if (!doubles) converted_.resize(std::max(converted_.size(), panels.rows));
    const std::ptrdiff_t step = doubles ? doubles->row_step : 1;
    for (std::size_t s = 0; s < block.count; ++s) {
      const auto length = static_cast<std::ptrdiff_t>(lengths_[s]);
      const double* from = doubles ? static_cast<const double*>(column.data)
                                   : read(column, 0, length, converted_.data());
      for (std::ptrdiff_t i = 0; i < length; ++i) {
        to[i * kWidth + s] = from[i * step];
      }
      column = moved(column, column.stride, reader_.length(block[s]));
    }
    columns[c] = {to, kWidth, 1, nullptr};
  }
  return columns;
}

simd::Panels PanelReader::operator()(const Block& block) {
  simd::Panels panels{block.count, 1, nullptr, {}, {}, {}};
  std::array<simd::Panel, 4> columns{};
  if (reader_.is_grid()) {
    const Data first = reader_.at(block.first);
    panels.rows = first.x.size;
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const auto [column, stride] = kSeriesColumns[c];
      const auto floats = in_place<float>(first.*column, reader_.along().*stride);
      columns[c] = floats && column == &Data::y
                       ? *floats
                       : to_panel(first.*column, reader_.along().*stride, block.count, buffers_[c]);
    }
  } else {
    columns = of_groups(block, panels);
  }
  panels.x = columns[0];
  panels.y = columns[1];
  panels.root = roots_of_weights(panels, columns[2], columns[3], reader_.data().weighting, roots_);
  return panels;
}

}  // namespace fastcurve::core
