#include "drivers/reweighting/ordered.hpp"

#include <cmath>
#include <random>
#include <utility>

#include "drivers/reweighting/window.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::core {

OrderedRows::OrderedRows(const Data& data) : OrderedRows(Rows(data)) {}

OrderedRows::OrderedRows(const Rows& rows)
    : ranked_(RankedRows::sorted_copy(rows)),
      weighting_(rows.data().weighting),
      root_w_(ranked_.column(2)),
      work_(new double[2 * ranked_.size()]) {
  if (size() == 0) refuse_no_rows(rows.data());
  const double unit = power_of_two(rows.weight_exponent() / 2);
  for (std::size_t i = 0; root_w_ != nullptr && i < size(); ++i)
    root_w_[i] = std::sqrt(root_w_[i]) * unit;
  std::fill_n(u(), size(), 1.0);
  mix_ties();
}

// Sorting leaves the rows of one x in order of y, where neighbours would seem to agree.
void OrderedRows::mix_ties() {
  for (std::size_t begin = 0, end = 0; begin < size(); begin = end) {
    while (end < size() && x()[end] == x()[begin]) ++end;
    if (end - begin < 2) continue;
    std::minstd_rand random(static_cast<std::uint32_t>(begin * 0x9E3779B9U));
    for (std::size_t i = begin + 1; i < end; ++i) {
      const std::size_t other = begin + random() % (i - begin + 1);
      std::swap(ranked_.column(1)[i], ranked_.column(1)[other]);
      if (root_w_ != nullptr) std::swap(root_w_[i], root_w_[other]);
    }
  }
}

OrderedRows OrderedRows::thinned(std::size_t count) const {
  Points points;
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t i = (2 * k + 1) * size() / (2 * count);
    const double root = root_w_ != nullptr ? root_w_[i] : 1.0;
    points.push_back(x()[i], y()[i], weighting_ == Weighting::sigma ? 1.0 / root : root * root);
  }
  Data data({points.x.data(), count}, {points.y.data(), count});
  data.weighting = weighting_;
  data.w = {points.w.data(), count};
  return OrderedRows(data);
}

std::vector<std::size_t> OrderedRows::cut(std::size_t rows_per_block) {
  return ranked_.cut(std::max<std::size_t>(1, size() / rows_per_block));
}

void OrderedRows::find_residuals(const Curve& curve) {
  for_each_run(size(), 1.0, [&](std::size_t begin, std::size_t end) {
    standardise(curve, x() + begin, y() + begin, root_w(begin), end - begin, z() + begin);
  });
}

std::optional<Fit> OrderedRows::refit(const LeastSquares& least_squares) {
  const std::size_t n = size();
  double* shares = u();
  Data data({x(), n}, {y(), n});
  data.weighting = weighting_ == Weighting::sigma ? Weighting::sigma : Weighting::weights;
  data.w = {root_w_ != nullptr ? z() : shares, n};
  std::vector<unsigned char> rejected(weighting_ == Weighting::sigma ? n : 0);
  if (weighting_ == Weighting::sigma) data.mask = {rejected.data(), n, 1, Element::u8};
  if (root_w_ != nullptr) {
    for_each_run(n, 1.0, [&, out = z()](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        if (weighting_ == Weighting::sigma) {
          out[i] = 1.0 / (root_w_[i] * std::sqrt(shares[i]));
          rejected[i] = out[i] == HUGE_VAL ? 1 : 0;
        } else {
          out[i] = root_w_[i] * root_w_[i] * shares[i];
        }
      }
    });
  }

  return least_squares(data);
}

}  // namespace fastcurve::core
