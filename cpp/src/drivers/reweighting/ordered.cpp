#include "drivers/reweighting/ordered.hpp"

#include <cmath>
#include <functional>
#include <random>
#include <utility>

#include "drivers/reweighting/window.hpp"
#include "fastcurve/core/cyclic.hpp"
#include "linalg/scaling.hpp"
#include "rows/column.hpp"

namespace fastcurve::core {

bool OrderedRows::in_order(const Data& data) {
  const std::size_t n = Rows(data).size();
  if (n == 0 || !is_plain(data.x) || !is_plain(data.y) || data.weighting != Weighting::none ||
      data.mask.data != nullptr) {
    return false;
  }
  const auto* x = static_cast<const double*>(data.x.data);
  return std::adjacent_find(x, x + n, std::greater_equal<>()) == x + n &&
         simd::kernels().ascending_and_finite(x, static_cast<const double*>(data.y.data), n);
}

OrderedRows::OrderedRows(const Data& data, bool in_place)
    : size_(data.x.size),
      x_(static_cast<const double*>(data.x.data)),
      y_(static_cast<const double*>(data.y.data)),
      weighting_(data.weighting) {
  if (!in_place) {
    const Rows rows(data);
    RankedRows& ranked = ranked_.emplace(RankedRows::sorted_copy(rows));
    size_ = ranked.size();
    if (size_ == 0) refuse_no_rows(data);
    x_ = ranked.x();
    y_ = ranked.y();
    root_w_ = ranked.column(2);
    const double unit = power_of_two(rows.weight_exponent() / 2);
    for (std::size_t i = 0; root_w_ != nullptr && i < size_; ++i)
      root_w_[i] = std::sqrt(root_w_[i]) * unit;
    mix_ties(ranked.column(1));
  }
  work_.reset(new double[(root_w_ != nullptr ? 3 : 2) * size_]);
  std::fill_n(u(), size_, 1.0);
}

// Sorting leaves the rows of one x in order of y, where neighbours would seem to agree.
void OrderedRows::mix_ties(double* values) {
  for (std::size_t begin = 0, end = 0; begin < size(); begin = end) {
    while (end < size() && x()[end] == x()[begin]) ++end;
    if (end - begin < 2) continue;
    std::minstd_rand random(static_cast<std::uint32_t>(begin * 0x9E3779B9U));
    for (std::size_t i = begin + 1; i < end; ++i) {
      const std::size_t other = begin + random() % (i - begin + 1);
      std::swap(values[i], values[other]);
      if (root_w_ != nullptr) std::swap(root_w_[i], root_w_[other]);
    }
  }
}

OrderedRows OrderedRows::thinned(std::size_t count) const {
  Points points;
  for_sample(0, size(), count, [&](std::size_t i) {
    points.push_back(x()[i], y()[i],
                     weighting_ == Weighting::sigma ? 1.0 / root(i) : root(i) * root(i));
  });
  Data data({points.x.data(), count}, {points.y.data(), count});
  data.weighting = weighting_;
  data.w = {points.w.data(), count};
  return {data, false};
}

void OrderedRows::set_period(double period) {
  const Phase phase(x_[0], period);
  std::vector<std::pair<double, std::size_t>> places(size_);
  for (std::size_t i = 0; i < size_; ++i) places[i] = {std::min(period, phase(x_[i])), i};
  std::sort(places.begin(), places.end());
  for (const auto& [place, row] : places) {
    cycle_.phases.push_back(place);
    cycle_.order.push_back(row);
  }
}

void OrderedRows::find_residuals(const Curve& curve) {
  for_each_run(size(), 1.0, [&](std::size_t begin, std::size_t end) {
    standardise(curve, x() + begin, y() + begin, root_w(begin), end - begin, z() + begin);
  });
}

Data OrderedRows::working() {
  const std::size_t n = size();
  const bool sigma = weighting_ == Weighting::sigma;
  const double* shares = u();
  double* out = work_.get() + 2 * n;
  Data data({x(), n}, {y(), n});
  data.weighting = sigma ? Weighting::sigma : Weighting::weights;
  data.w = {root_w_ != nullptr ? out : shares, n};
  if (root_w_ == nullptr) return data;
  if (sigma) {
    rejected_.resize(n);
    data.mask = {rejected_.data(), n, 1, Element::u8};
  }
  for_each_run(n, 1.0, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      out[i] =
          sigma ? 1.0 / (root_w_[i] * std::sqrt(shares[i])) : root_w_[i] * root_w_[i] * shares[i];
      if (sigma) rejected_[i] = out[i] == HUGE_VAL ? 1 : 0;
    }
  });
  return data;
}

}  // namespace fastcurve::core
