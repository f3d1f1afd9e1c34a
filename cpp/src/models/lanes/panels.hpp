// The caller's columns, as the panels that the lane kernels read.
#pragma once

#include <array>
#include <vector>

#include "drivers/batch/reader.hpp"
#include "fastcurve/core/options.hpp"
#include "models/lanes/panel.hpp"

namespace fastcurve::core {

simd::NoiseCheck noise_check(NoiseMode mode, Weighting weighting);

class PanelReader {
 public:
  /// A group of more than `most_rows` gets the length zero.
  PanelReader(const SeriesReader& reader, std::size_t most_rows)
      : reader_(reader), most_rows_(most_rows) {}

  /// Valid until the next call.
  simd::Panels operator()(const Block& block);

 private:
  /// Pads the groups to the longest. Returns x, y, w and the mask.
  std::array<simd::Panel, 4> of_groups(const Block& block, simd::Panels& panels);

  const SeriesReader& reader_;
  std::size_t most_rows_;
  std::array<std::vector<double>, 4> buffers_;
  std::vector<double> roots_;
  std::vector<double> lengths_;
  std::vector<double> converted_;
};

}  // namespace fastcurve::core
