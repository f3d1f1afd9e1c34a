// Compiled once for each instruction set. Everything it includes from kernels/ has internal linkage
// and uses no std:: or Eigen template: the linker could merge such a template with the baseline's
// copy, and an older CPU would then meet an instruction that it lacks.
#include "simd/kernels.hpp"

#include "simd/kernels/cell.hpp"
#include "simd/kernels/chebyshev_sums.hpp"
#include "simd/kernels/comparisons.hpp"
#include "simd/kernels/leja_step.hpp"
#include "simd/kernels/lines.hpp"
#include "simd/kernels/newton_form.hpp"
#include "simd/kernels/newton_sums.hpp"
#include "simd/kernels/residual_sums.hpp"

#define FASTCURVE_QUOTE(name) #name
#define FASTCURVE_NAME(name) FASTCURVE_QUOTE(name)

namespace fastcurve::simd {

const Kernels FASTCURVE_ISA = {
    FASTCURVE_NAME(FASTCURVE_ISA),

    &kCellKernels,
    chebyshev_sums,
    newton_sums,
    leja_step,
    evaluate_newton,
    evaluate_taylor,
    evaluate_lines,
    kMostLines,
    residual_sums,
    all_within,
    find_slots,
    count_around,
    ascending_and_finite,
};

}  // namespace fastcurve::simd
