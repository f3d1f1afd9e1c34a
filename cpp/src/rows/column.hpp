// Reading a Column of any element type and stride as doubles.
#pragma once

#include "fastcurve/core/data.hpp"

namespace fastcurve::core {

/// Whether the column is an aligned array of doubles, which needs no conversion.
bool is_plain(const Column& column);

/// The entries [begin, begin + n): in place if the column is plain, else converted into `buffer`.
const double* read(const Column& column, std::size_t begin, std::size_t n, double* buffer);

/// out[i] = column[indices[i]].
void gather(const Column& column, const std::size_t* indices, std::size_t n, double* out);

double entry(const Column& column, std::size_t index);

}  // namespace fastcurve::core
