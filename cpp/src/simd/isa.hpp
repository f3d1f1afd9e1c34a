// A table of kernels of a folder's own. A file named *.isa.cpp is compiled once for each
// instruction set, under the rules at the top of kernels.isa.cpp:
//
//   FASTCURVE_DECLARE_FOR_EACH_ISA(Table, name);    in a header
//   const Table FASTCURVE_FOR_ISA(name) = {...};    in the *.isa.cpp file
//   const Table& table = FASTCURVE_WIDEST(name);    wherever it is used
#pragma once

#include "simd/kernels.hpp"

#define FASTCURVE_JOIN(name, isa) name##_##isa
#define FASTCURVE_EXPAND_AND_JOIN(name, isa) FASTCURVE_JOIN(name, isa)
#define FASTCURVE_FOR_ISA(name) FASTCURVE_EXPAND_AND_JOIN(name, FASTCURVE_ISA)

#define FASTCURVE_DECLARE_FOR_EACH_ISA(Table, name) \
  extern const Table name##_baseline, name##_avx2, name##_avx512

#ifdef FASTCURVE_X86_KERNELS
#define FASTCURVE_WIDEST(name)                                             \
  (&fastcurve::simd::kernels() == &fastcurve::simd::avx512 ? name##_avx512 \
   : &fastcurve::simd::kernels() == &fastcurve::simd::avx2 ? name##_avx2   \
                                                           : name##_baseline)
#else
#define FASTCURVE_WIDEST(name) name##_baseline
#endif
