// Labels of any fixed width, as integers for Groups.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace fastcurve::core {

/// Numbers n labels of `width` bytes each in the order in which they first occur, so that equal
/// bytes get equal codes. Returns the first row of each code.
std::vector<std::int64_t> number_labels(const char* labels, std::size_t n, std::size_t width,
                                        std::int64_t* codes);

}  // namespace fastcurve::core
