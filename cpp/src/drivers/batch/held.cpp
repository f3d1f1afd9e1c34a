#include "drivers/batch/held.hpp"

#include <cstring>

namespace fastcurve::core {
namespace {

std::ptrdiff_t bytes_of(Element element) {
  if (element == Element::i8 || element == Element::u8) return 1;
  if (element == Element::i16 || element == Element::u16) return 2;
  return element == Element::f32 || element == Element::i32 || element == Element::u32 ? 4 : 8;
}

char* take_bytes(Arena& arena, std::size_t rows, std::ptrdiff_t row_size) {
  return reinterpret_cast<char*>(arena.take(rows * row_size / sizeof(double) + 1));
}

template <std::size_t Bytes>
void copy_entries(const Column from, char* to, std::ptrdiff_t stride) {
  const auto* entries = static_cast<const char*>(from.data);
  for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(from.size); ++i) {
    std::memcpy(to + i * stride, entries + i * from.stride, Bytes);
  }
}

void copy_column(const Column& from, char* to, std::ptrdiff_t stride) {
  const std::ptrdiff_t bytes = bytes_of(from.element);
  (bytes == 8   ? copy_entries<8>
   : bytes == 4 ? copy_entries<4>
   : bytes == 2 ? copy_entries<2>
                : copy_entries<1>)(from, to, stride);
}

}  // namespace

HeldRows::HeldRows(const SeriesReader& reader)
    : layout_(reader.data()), readers_copy_(reader.copy()) {
  for (std::size_t c = 0; c < kSeriesColumns.size(); ++c) {
    Column& column = layout_.*kSeriesColumns[c].first;
    const std::ptrdiff_t bytes = bytes_of(column.element);
    offsets_[c] = kNotHeld;
    if (column.data == nullptr) continue;
    if (reader.shares(kSeriesColumns[c].second)) {
      char* to = take_bytes(shared_, column.size, bytes);
      copy_column(column, to, bytes);
      column = {to, column.size, bytes, column.element};
    } else {
      offsets_[c] = std::exchange(row_size_, row_size_ + bytes);
    }
  }
}

HeldRows::Entry HeldRows::hold(const SeriesReader& reader, std::size_t series, Arena& arena) const {
  const Data data = reader.at(series);
  if (readers_copy_) return {series, data.x.data, data.x.size};  // which is laid out alike
  char* rows = take_bytes(arena, data.x.size, row_size_);
  for (std::size_t c = 0; c < kSeriesColumns.size(); ++c) {
    if (offsets_[c] == kNotHeld) continue;
    copy_column(data.*kSeriesColumns[c].first, rows + offsets_[c], row_size_);
  }
  return {series, rows, data.x.size};
}

Data HeldRows::view(const Entry& entry) const {
  Data data = layout_;
  for (std::size_t c = 0; c < kSeriesColumns.size(); ++c) {
    if (offsets_[c] == kNotHeld) continue;
    Column& column = data.*kSeriesColumns[c].first;
    column = {static_cast<const char*>(entry.rows) + offsets_[c], entry.length, row_size_,
              column.element};
  }
  return data;
}

}  // namespace fastcurve::core
