// The O(M) sums: T_i T_j = (T_{i+j} + T_{|i-j|}) / 2, so 2M + 1 moments give all of A.
#pragma once

#include "simd/kernels/newton_form.hpp"
#include "simd/kernels/row_reader.hpp"

namespace fastcurve::simd {
namespace {

FASTCURVE_INLINE Vec sum_of(const Vec (&a)[kUnroll]) { return (a[0] + a[1]) + (a[2] + a[3]); }

FASTCURVE_INLINE Vec add_products(Vec sum, const Vec (&a)[kUnroll], const Vec (&b)[kUnroll]) {
  return sum + (a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]);
}

/// Degree is the pilot's degree, or 0 to read that at run time.
template <int Degree, class Reader>
void add_chebyshev_sums(Reader reader, const SumsTask& task, double* sums, Extent& extent) {
  const int degree = Degree > 0 ? Degree : task.pilot.degree;
  constexpr int kTerms = Degree > 0 ? Degree + 1 : kMaxTerms;
  Vec moments[2 * kTerms - 1];  // sum w T_j
  Vec targets[kTerms];          // sum w r T_j
  Vec squares{};                // sum w r^2
  for (int j = 0; j <= 2 * degree; ++j) moments[j] = Vec{};
  for (int j = 0; j <= degree; ++j) targets[j] = Vec{};
  const NewtonSteps pilot(task.pilot);
  const double constant = task.pilot.coef[0];

  for (std::size_t at = 0; at < reader.size(); at += kGroup) {
    Vec x[kUnroll];
    Vec r[kUnroll];
    Vec even[kUnroll];  // w T_j for the latest even j
    Vec odd[kUnroll];   // and odd j
    Vec twice_t[kUnroll];
    for (int u = 0; u < kUnroll; ++u) {
      const RowVectors row = reader.read(at + u * kLanes);
      x[u] = row.x;
      r[u] = row.y * task.y_scale - constant;
      even[u] = row.w;
    }
    Vec inner[kUnroll];
    pilot.horner(degree, x, inner);
    Vec weighted_r[kUnroll];
    for (int u = 0; u < kUnroll; ++u) {
      r[u] -= inner[u] * pilot.factor(x[u], 0);
      const Vec t = (x[u] - task.centre) * task.inverse_radius;
      twice_t[u] = t + t;
      odd[u] = even[u] * t;
      weighted_r[u] = even[u] * r[u];
    }
    squares = add_products(squares, weighted_r, r);
    if (!Reader::kAllCount) moments[0] += sum_of(even);
    targets[0] += sum_of(weighted_r);

    for (int j = 1; j < 2 * degree; j += 2) {
      if (j > 1) {
        for (int u = 0; u < kUnroll; ++u) odd[u] = twice_t[u] * even[u] - odd[u];
      }
      for (int u = 0; u < kUnroll; ++u) even[u] = twice_t[u] * odd[u] - even[u];
      moments[j] += sum_of(odd);
      moments[j + 1] += sum_of(even);
      if (j <= degree) targets[j] = add_products(targets[j], odd, r);
      if (j < degree) targets[j + 1] = add_products(targets[j + 1], even, r);
    }
  }

  if (Reader::kAllCount) sums[0] += static_cast<double>(reader.size());
  for (int j = 0; j <= 2 * degree; ++j) sums[j] += sum_lanes(moments[j]);
  for (int j = 0; j <= degree; ++j) sums[2 * degree + 1 + j] += sum_lanes(targets[j]);
  sums[3 * degree + 2] += sum_lanes(squares);
  reader.report(extent);
}

void chebyshev_sums(const Tile& tile, const SumsTask& task, double* sums, Extent& extent) {
  read_in_groups<kGroup>(tile, task.inside, task.w_scale, [&](auto reader) {
    switch (task.pilot.degree) {
      case 1:
        return add_chebyshev_sums<1>(reader, task, sums, extent);
      case 2:
        return add_chebyshev_sums<2>(reader, task, sums, extent);
      case 3:
        return add_chebyshev_sums<3>(reader, task, sums, extent);
      default:
        return add_chebyshev_sums<0>(reader, task, sums, extent);
    }
  });
}

}  // namespace
}  // namespace fastcurve::simd
