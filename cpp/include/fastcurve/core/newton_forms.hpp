// Many polynomials of one degree in one array, for those who store arrays and not curves.
#pragma once

#include "fastcurve/core/batch.hpp"

namespace fastcurve::core {

/// forms: (S, 3, degree + 1), each Polynomial's coefficients, nodes and scales, the last two padded
/// with a zero; NaN for a series without a fit. Throws if the batch has any other curve.
void write_forms(const Batch& batch, int degree, double* forms);

/// out: (count, n), the values of such curves at x.
void evaluate_forms(const double* forms, std::size_t count, int degree, const double* x,
                    std::size_t n, double* out);

}  // namespace fastcurve::core
