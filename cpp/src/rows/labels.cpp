#include "fastcurve/core/labels.hpp"

#include <cstring>

#include "runtime/parallel.hpp"

namespace fastcurve::core {
namespace {

constexpr std::int64_t kVacant = -1;
// In a table this sparse, a search rarely goes beyond its first slot.
constexpr std::size_t kSlotsPerLabel = 4;

std::uint64_t hash_bytes(const char* bytes, std::size_t width) {
  std::uint64_t hash = 0;
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15;  // 2^64 over the golden ratio
    hash ^= hash >> 32U;
  };
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= width; at += sizeof word) {
    std::memcpy(&word, bytes + at, sizeof word);
    mix(word);
  }
  std::uint64_t rest = 0;
  for (; at < width; ++at) rest = rest << 8U | static_cast<unsigned char>(bytes[at]);
  mix(rest);
  return hash;
}

}  // namespace

std::vector<std::int64_t> number_labels(const char* labels, std::size_t n, std::size_t width,
                                        std::int64_t* codes) {
  std::vector<std::int64_t> first_rows;
  std::vector<char> distinct;  // side by side, where they stay in cache
  std::vector<std::int64_t> table(kSlotsPerLabel, kVacant);
  const auto slot_of = [&](const char* label) -> std::int64_t& {
    for (std::uint64_t at = hash_bytes(label, width);; ++at) {
      std::int64_t& code = table[at & (table.size() - 1)];
      if (code == kVacant || width == 0) return code;
      if (std::memcmp(distinct.data() + code * width, label, width) == 0) return code;
    }
  };
  for (std::size_t row = 0; row < n; ++row) {
    if (row % Chunks::kGrain == 0) poll_interrupt();
    const char* label = labels + row * width;
    std::int64_t& slot = slot_of(label);
    if (slot == kVacant) {
      slot = static_cast<std::int64_t>(first_rows.size());
      first_rows.push_back(static_cast<std::int64_t>(row));
      distinct.insert(distinct.end(), label, label + width);
    }
    codes[row] = slot;
    if (first_rows.size() * kSlotsPerLabel <= table.size()) continue;
    table.assign(2 * table.size(), kVacant);
    for (std::size_t code = 0; code < first_rows.size(); ++code) {
      slot_of(distinct.data() + code * width) = static_cast<std::int64_t>(code);
    }
  }
  return first_rows;
}

}  // namespace fastcurve::core
