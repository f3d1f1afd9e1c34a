// Batches whose series lie on a grid: cut into blocks of neighbours, read in place where possible.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "models/lanes/solver.hpp"
#include "rows/rows.hpp"
#include "runtime/errors.hpp"

namespace fastcurve::core {
namespace {

using Dimension = SeriesGrid::Dimension;

// A block has about this many points, so that its converted columns stay in the second cache level,
constexpr std::size_t kBlockPoints = 24576;
// and a multiple of this many series, which fills vectors and cache lines.
constexpr std::size_t kBlockGrain = 16;

constexpr std::array<std::pair<Column Data::*, std::ptrdiff_t Dimension::*>, 4> kColumns{
    {{&Data::x, &Dimension::x},
     {&Data::y, &Dimension::y},
     {&Data::w, &Dimension::w},
     {&Data::mask, &Dimension::mask}}};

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
        block.y = to_y_panel(data.y, along.y, block.series, buffers[1]);
        if (data.weighting != Weighting::none) {
          block.w = to_panel(data.w, along.w, block.series, buffers[2]);
        }
        block.mask = to_panel(data.mask, along.mask, block.series, buffers[3]);
        if (solver.fit_block(block)) continue;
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
