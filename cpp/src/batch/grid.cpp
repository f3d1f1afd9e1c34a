// Batches whose series lie on a grid: cut into blocks of neighbours, read in place where possible.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string>

#include "batch/solver.hpp"
#include "input/column.hpp"
#include "input/rows.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

using Dimension = SeriesGrid::Dimension;

// A block has about this many points, so that its converted columns stay in the second cache level,
constexpr std::size_t kBlockPoints = 32768;
// and a multiple of this many series, which fills vectors and cache lines.
constexpr std::size_t kBlockGrain = 16;
// Rows a multiple of this many bytes apart, as in a stack of 512 x 512 images, compete for the same
// few places in the cache. Copying them is quicker than reading them in place.
constexpr std::ptrdiff_t kCriticalStride = 2048;

constexpr std::array<std::pair<Column Data::*, std::ptrdiff_t Dimension::*>, 4> kColumns{
    {{&Data::x, &Dimension::x},
     {&Data::y, &Dimension::y},
     {&Data::w, &Dimension::w},
     {&Data::mask, &Dimension::mask}}};

Column moved(Column column, std::ptrdiff_t stride, std::size_t steps) {
  column.data = static_cast<const char*>(column.data) + stride * static_cast<std::ptrdiff_t>(steps);
  return column;
}

Data series_at(const SeriesGrid& grid, std::size_t series) {
  Data data = grid.first;
  for (auto along = grid.dimensions.rbegin(); along != grid.dimensions.rend(); ++along) {
    for (const auto& [column, stride] : kColumns) {
      data.*column = moved(data.*column, *along.*stride, series % along->size);
    }
    series /= along->size;
  }
  return data;
}

std::string index_text(const SeriesGrid& grid, std::size_t series) {
  std::string text;
  for (auto along = grid.dimensions.rbegin(); along != grid.dimensions.rend(); ++along) {
    text.insert(0, std::to_string(series % along->size) + (text.empty() ? "" : ", "));
    series /= along->size;
  }
  return "[" + text + "]";
}

/// The dimension that blocks run along.
struct Direction {
  Dimension along;
  std::size_t step = 1;  // in the batch, between neighbours
};

/// Joins dimensions that continue one another, and takes the one whose series lie closest in y,
/// unless it is too short to fill a block.
Direction choose_direction(const SeriesGrid& grid) {
  std::vector<Direction> found;
  std::size_t step = 1;
  for (auto along = grid.dimensions.rbegin(); along != grid.dimensions.rend(); ++along) {
    if (along->size == 1) continue;
    const auto continues = [&](const auto& column) {
      const Dimension& inner = found.back().along;
      return *along.*column.second ==
             inner.*column.second * static_cast<std::ptrdiff_t>(inner.size);
    };
    if (!found.empty() && std::all_of(kColumns.begin(), kColumns.end(), continues)) {
      found.back().along.size *= along->size;
    } else {
      found.push_back({*along, step});
    }
    step *= along->size;
  }
  const auto merit = [](const Direction& direction) {
    return std::pair(std::min(direction.along.size, kBlockGrain), -std::abs(direction.along.y));
  };
  Direction best;
  for (const Direction& direction : found) best = merit(direction) > merit(best) ? direction : best;
  return best;
}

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

/// The same as doubles: in place, or converted into `buffer` in the order in which they lie.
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

}  // namespace

std::size_t SeriesGrid::size() const {
  std::size_t count = 1;
  for (const Dimension& dimension : dimensions) count *= dimension.size;
  return count;
}

std::vector<double> fit_batch(const SeriesGrid& grid, const Batch& batch) {
  const std::size_t rows = grid.size() > 0 ? Rows(grid.first).size() : 0;
  const bool quick = rows > 0 && rows <= BatchSolver::most_rows(batch);
  const bool shared =
      std::all_of(grid.dimensions.begin(), grid.dimensions.end(), [](const Dimension& along) {
        return along.size == 1 || (along.x == 0 && along.w == 0 && along.mask == 0);
      });
  const Direction direction = choose_direction(grid);
  const Dimension& along = direction.along;
  const std::size_t width = quick ? (kBlockPoints / rows / kBlockGrain + 1) * kBlockGrain : 1;
  const std::size_t blocks_per_line = (along.size + width - 1) / width;
  const std::size_t blocks = grid.size() > 0 ? grid.size() / along.size * blocks_per_line : 0;

  const auto work = [&](BatchSolver& solver, std::size_t begin, std::size_t end) {
    std::array<std::vector<double>, 4> buffers;
    for (std::size_t index = begin; index < end; ++index) {
      const std::size_t line = index / blocks_per_line;
      const std::size_t start = index % blocks_per_line * width;
      Block block;
      block.step = direction.step;
      block.first = (line / block.step * along.size + start) * block.step + line % block.step;
      block.series = std::min(width, along.size - start);
      if (quick) {
        const Data data = series_at(grid, block.first);
        block.rows = rows;
        block.shared = shared;
        block.omit_nan = data.omit_nan;
        block.x = to_panel(data.x, along.x, block.series, buffers[0]);
        const auto floats = in_place<float>(data.y, along.y);
        block.y = floats ? *floats : to_panel(data.y, along.y, block.series, buffers[1]);
        if (data.weighting != Weighting::none) {
          block.w = to_panel(data.w, along.w, block.series, buffers[2]);
        }
        block.mask = to_panel(data.mask, along.mask, block.series, buffers[3]);
        solver.fit_block(block);
      }
      for (std::size_t s = 0; s < block.series; ++s) {
        const std::size_t series = block.first + s * block.step;
        if (quick && !solver.is_pending(series)) continue;
        try {
          solver.fit_hard(series_at(grid, series), series);
        } catch (const std::invalid_argument& error) {
          if (grid.dimensions.empty()) throw;
          refuse("in series ", index_text(grid, series), ", ", error.what());
        }
      }
    }
  };
  return BatchSolver::run(batch, blocks, grid.size() * rows, shared, work);
}

}  // namespace fastcurve::core
