// The O(M) sums: T_i T_j = (T_{i+j} + T_{|i-j|}) / 2, so 2M + 1 sums determine all of A.
#pragma once

#include "simd/kernels/newton_form.hpp"
#include "simd/kernels/row_reader.hpp"

namespace fastcurve::simd {
namespace {

using Group = Vec[kUnroll];

FASTCURVE_INLINE void add_all(Vec& sum, const Group& a) { sum += (a[0] + a[1]) + (a[2] + a[3]); }

FASTCURVE_INLINE void add_products(Vec& sum, const Group& a, const Group& b) {
  sum += a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/// The pilot as a polynomial in v = N_1(x), which makes each further factor a mere subtraction.
/// Evenly spread x needs no further scaling.
template <int Terms>
struct PilotInFirstFactor {
  double nodes[Terms];
  double coef[Terms];

  FASTCURVE_INLINE PilotInFirstFactor(const NewtonForm& form, int degree) {
    const double unit = form.scales[0];
    double scale = 1.0;
    coef[0] = form.coef[0];
    for (int k = 0; k < degree; ++k) {
      nodes[k] = form.nodes[k] * unit - form.nodes[0] * unit;
      scale *= form.scales[k] / unit;
      coef[k + 1] = form.coef[k + 1] * scale;
    }
  }
};

/// Degree is the pilot's degree, or 0 to read that at run time.
template <int Degree, class Reader>
void add_chebyshev_sums(Reader reader, const SumsTask& task, double* sums, Extent& extent) {
  const int degree = Degree > 0 ? Degree : task.pilot.degree;
  constexpr int kTerms = Degree > 0 ? Degree + 1 : kMaxTerms;
  Vec products[2 * kTerms - 1];  // sum w T_i T_j at index i + j, for j = i and j = i + 1
  Vec targets[kTerms];           // sum w r T_j
  Vec squares{};                 // sum w r^2
  for (int j = 0; j <= 2 * degree; ++j) products[j] = Vec{};
  for (int j = 0; j <= degree; ++j) targets[j] = Vec{};
  const PilotInFirstFactor<kTerms> pilot(task.pilot, degree);

  for (std::size_t at = 0; at < reader.size(); at += kGroup) {
    reader.prefetch(at, kGroup);
    Group w;
    Group v;
    Group r;
    Group inner;
    for (int u = 0; u < kUnroll; ++u) {
      const RowVectors row = reader.read(at + u * kLanes);
      w[u] = row.w;
      v[u] = newton_factor(row.x, task.pilot.nodes[0], task.pilot.scales[0]);
      r[u] = row.y * task.y_scale - pilot.coef[0];  // first, as a large constant cancels exactly
      inner[u] = splat(pilot.coef[degree]);
    }
    for (int k = degree - 1; k >= 1; --k) {
      for (int u = 0; u < kUnroll; ++u)
        inner[u] = inner[u] * (v[u] - pilot.nodes[k]) + pilot.coef[k];
    }

    // A weight of 0 or 1 is its own square, so it can start the recurrence and be forgotten.
    Group twice_t;
    Group odd;   // T_j for the latest odd j
    Group even;  // and even j
    Group weighted;
    for (int u = 0; u < kUnroll; ++u) {
      r[u] -= inner[u] * v[u];
      const Vec t = v[u] * task.t_slope + task.t_offset;
      twice_t[u] = t + t;
      even[u] = Reader::kWeighted ? splat(1.0) : w[u];
      odd[u] = even[u] * t;
      weighted[u] = w[u] * r[u];
    }
    if (!Reader::kAllCount) add_all(products[0], w);
    add_all(targets[0], weighted);
    add_products(squares, weighted, r);

    const auto add_terms = [&](int j, const Group& current, const Group& previous) {
      for (int u = 0; u < kUnroll; ++u)
        weighted[u] = Reader::kWeighted ? w[u] * current[u] : current[u];
      if (j == 1) {
        add_all(products[1], weighted);
      } else {
        add_products(products[2 * j - 1], weighted, previous);
      }
      add_products(products[2 * j], weighted, current);
      add_products(targets[j], weighted, r);
    };
    add_terms(1, odd, even);
    for (int j = 2; j <= degree; j += 2) {
      for (int u = 0; u < kUnroll; ++u) even[u] = twice_t[u] * odd[u] - even[u];
      add_terms(j, even, odd);
      if (j == degree) break;
      for (int u = 0; u < kUnroll; ++u) odd[u] = twice_t[u] * even[u] - odd[u];
      add_terms(j + 1, odd, even);
    }
  }

  if (Reader::kAllCount) sums[0] += static_cast<double>(reader.size());
  for (int j = 0; j <= 2 * degree; ++j) sums[j] += sum_lanes(products[j]);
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
