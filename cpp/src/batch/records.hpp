// A fit of the general solver as a run of doubles in Batch::hard. The series' row of Batch::curves
// begins with the number of its record.
#pragma once

#include <vector>

#include "fastcurve/core/polynomial_fit.hpp"

namespace fastcurve::core {

void append_record(const PolynomialFit& fit, std::vector<double>& records);

}  // namespace fastcurve::core
