#include "models/spline/detail.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "linalg/rotate.hpp"
#include "linalg/scaling.hpp"

namespace fastcurve::core {
namespace {

// What a split must gain for each coefficient, in variances. At Mallows' 2, chance alone would
// keep some path down to the cells of any large tree.
constexpr double kChargePerCoefficient = 3.0;
// A cell may leave this many times the noise, whose level is only roughly known.
constexpr double kNoiseMargin = 1.25;
// So many spikes may meet by chance, and so what following them gains shows no detail.
constexpr double kChanceSpikes = 3.0;
// By this share of the distance, lengths may grow away from a short one.
constexpr double kLengthGrowth = 0.7137;

/// Splits runs of cells at a fixed share of their length, down to single cells, and keeps the
/// splits that pay.
template <int Width>
class Tree {
 public:
  Tree(const CellData& data, const Scatter& scatter, const std::vector<double>& hidden,
       double share)
      : data_(data),
        scatter_(scatter),
        hidden_(hidden),
        share_(share),
        beyond_chance_(Width + kChargePerCoefficient * std::log(data.n)) {
    starts_.reserve(data.cells.size() + 1);
    left_ = grow(0, data.cells.size()).left;
    starts_.push_back(data.cells.size());
  }

  /// The first cell of each leaf, and the end of the last.
  const std::vector<std::size_t>& starts() const { return starts_; }
  /// What the leaves' polynomials leave, in variances.
  double left() const { return left_; }

 private:
  /// The least-squares problem of one polynomial in t = (x - the first edge) scale.
  struct Node {
    std::array<double, Width*(Width + 1)> rows;  // as in a Band
    double scale;
    double count;
    double weight;
    double level;  // the sum of weight times the level of the noise
    double gain;   // of the best splits below
    double left;   // with those splits
    double whole;  // without them

    int rank() const {
      int count = 0;
      for (int k = 0; k < Width; ++k) count += rows[k * (Width + 1)] > 0.0 ? 1 : 0;
      return count;
    }
  };

  Node grow(std::size_t begin, std::size_t end) {
    const std::size_t leaves_before = starts_.size();
    if (begin + 1 == end) {
      Node leaf;
      std::copy_n(data_.factors.row(begin * Width), leaf.rows.size(), leaf.rows.begin());
      leaf.scale = data_.cells.scale(begin);
      leaf.count = data_.counts[begin];
      leaf.weight = leaf.rows[0];
      leaf.level = leaf.weight * scatter_.level[begin];
      leaf.gain = hidden_[begin];
      leaf.left = leaf.whole = data_.leftovers[begin] / (scatter_.variance * scatter_.level[begin]);
      starts_.push_back(begin);
      return leaf;
    }
    if (end - begin <= Width) {
      if (const std::optional<Node> leaf = through_points(begin, end)) {
        starts_.push_back(begin);
        return *leaf;
      }
    }
    const auto count = static_cast<double>(end - begin);
    const std::size_t middle = begin + static_cast<std::size_t>(std::max(1.0, share_ * count));
    Node node = grow(begin, middle);
    const Node right = grow(middle, end);
    const std::vector<double>& edges = data_.cells.edges();
    const int ranks = node.rank() + right.rank();
    const double squares =
        join(node, right, edges[middle] - edges[begin], edges[end] - edges[begin]);
    node.gain += right.gain - kChargePerCoefficient * (ranks - node.rank());
    node.left += right.left;
    node.whole += right.whole;
    if (squares > 0.0) {
      const double lost = squares / scatter_.variance * (node.weight / node.level);
      const double gain = std::max(0.0, lost - kChanceSpikes * scatter_.fine.spike) /
                          scatter_.fine.inflation(node.count / Width);
      node.whole += lost;
      // What chance gives in no node of the tree need not pay for the splits above it.
      node.gain += gain > beyond_chance_ ? HUGE_VAL : gain;
    }
    if (!(node.gain > 0.0)) {
      node.gain = 0.0;
      node.left = node.whole;
      starts_.resize(leaves_before + 1);
    }
    return node;
  }

  /// A shorter way for few cells, if each has one x: they have nothing to gain by a split.
  std::optional<Node> through_points(std::size_t begin, std::size_t end) const {
    const std::vector<double>& edges = data_.cells.edges();
    Node node{{}, unit_scale(edges[end] - edges[begin]), 0.0, 0.0, 0.0, 0.0, 0.0, 0.0};
    for (std::size_t c = begin; c < end; ++c) {
      if (!data_.is_point(c)) return std::nullopt;
      const double* row = data_.factors.row(c * Width);
      if (row[0] == 0.0) continue;
      const double t = (data_.place(c) - edges[begin]) * node.scale;
      std::array<double, Width + 1> a{1.0};
      for (int k = 1; k < Width; ++k) a[k] = a[k - 1] * t;
      a[Width] = row[Width];
      rotate_into<Width>(node.rows.data(), row[0], a);
      node.left = node.whole += data_.leftovers[c] / (scatter_.variance * scatter_.level[c]);
      node.count += data_.counts[c];
      node.weight += row[0];
      node.level += row[0] * scatter_.level[c];
    }
    return node;
  }

  /// Returns what one polynomial loses against two.
  static double join(Node& node, const Node& right, double offset, double length) {
    const double scale = unit_scale(length);
    std::array<double, Width> powers{1.0};
    for (int k = 1; k < Width; ++k) powers[k] = powers[k - 1] * (scale / node.scale);
    for (int k = 0; k < Width; ++k) {
      double* row = node.rows.data() + k * (Width + 1);
      row[0] *= powers[k] * powers[k];
      for (int l = 1; k + l < Width; ++l) row[l] *= powers[l];
      row[Width] = row[0] > 0.0 ? row[Width] / powers[k] : 0.0;
    }
    for (int k = 1; k < Width; ++k) powers[k] = powers[k - 1] * (scale / right.scale);
    double squares = 0.0;
    for (int k = 0; k < Width; ++k) {
      const double* row = right.rows.data() + k * (Width + 1);
      if (row[0] == 0.0) continue;
      std::array<double, Width + 1> a{};
      for (int l = k; l < Width; ++l) a[l] = (l == k ? 1.0 : row[l - k]) * powers[l];
      for (int i = 1; i < Width; ++i) {
        for (int l = Width - 1; l >= i; --l) a[l] += offset * scale * a[l - 1];
      }
      a[Width] = row[Width];
      squares += rotate_into<Width>(node.rows.data(), row[0], a);
    }
    node.scale = scale;
    node.count += right.count;
    node.weight += right.weight;
    node.level += right.level;
    return squares;
  }

  const CellData& data_;
  const Scatter& scatter_;
  const std::vector<double>& hidden_;
  double share_;
  double beyond_chance_;
  std::vector<std::size_t> starts_;
  double left_ = 0.0;
};

/// For each cell, how much more its own polynomial leaves than noise would.
std::vector<double> hidden_squares(const CellData& data, const Scatter& scatter) {
  std::vector<double> hidden(data.cells.size());
  for (std::size_t c = 0; c < hidden.size(); ++c) {
    if (data.leftovers[c] == 0.0 || data.rank(c) < data.factors.width()) continue;
    const double inflation = scatter.fine.inflation(data.counts[c]);
    const double freedom = (data.counts[c] - data.factors.width()) / inflation;
    // There are many cells, and so twice the usual deviations.
    const double allowed = kNoiseMargin * freedom + kChanceSpikes * scatter.fine.spike +
                           2 * kClearDeviations * (std::sqrt(2 * freedom) + 2);
    const double variance = scatter.untrimmed * scatter.level[c] * inflation;
    hidden[c] = std::max(0.0, data.leftovers[c] / variance - allowed);
  }
  return hidden;
}

/// Adds the steps from one x to the next that stand out from the noise and from the steps beside
/// them, where the trees too found detail.
void find_jumps(const CellData& data, const Scatter& scatter, Detail& detail) {
  const std::vector<CellMean> means = cell_means(data);
  const double most_variance =
      scatter.variance *
      (1.0 + kClearDeviations * std::sqrt(2.0 / std::max(1.0, scatter.fine.freedom)));
  const auto rise = [&](std::size_t to) { return std::abs(means[to].y - means[to - 1].y); };
  for (std::size_t i = 2; i + 1 < means.size(); ++i) {
    double beside = std::max(rise(i - 1), rise(i + 1));
    if (i > 2 && i + 2 < means.size()) beside = std::max({beside, rise(i - 2), rise(i + 2)});
    const CellMean& from = means[i - 1];
    const CellMean& to = means[i];
    const double variance = most_variance * (scatter.level[from.cell] / from.weight +
                                             scatter.level[to.cell] / to.weight);
    if (rise(i) * rise(i) > kClearDeviations * kClearDeviations * variance &&
        rise(i) > 2 * beside && data.is_point(from.cell) && data.is_point(to.cell) &&
        detail.rows[from.cell] <=
            kClearDeviations * (data.counts[from.cell] + data.counts[to.cell]) / 2) {
      detail.jumps.push_back({from.x, to.x});
      if (rise(i) >
          2 * kClearDeviations * std::max({rise(i - 1), rise(i + 1), std::sqrt(variance)})) {
        detail.clear_jumps.push_back({from.x, to.x});
      }
    }
  }
}

}  // namespace

Detail find_detail(const CellData& data, const Scatter& scatter) {
  const std::vector<double>& edges = data.cells.edges();
  const std::size_t cells = data.cells.size();
  const std::vector<double> hidden = hidden_squares(data, scatter);
  Detail detail;
  std::vector<double>& length = detail.length;
  length = detail.rows = std::vector<double>(cells, HUGE_VAL);
  detail.unresolved.resize(cells);
  const int width = data.factors.width();
  const auto take_leaf = [&](std::size_t begin, std::size_t end) {
    double rows = 0.0;
    int filled = 0;
    for (std::size_t c = begin; c < end; ++c) {
      rows += data.counts[c];
      filled += data.is_empty(c) ? 0 : 1;
    }
    for (std::size_t c = begin; c < end; ++c) {
      length[c] = std::min(length[c], edges[end] - edges[begin]);
      detail.rows[c] = std::min(detail.rows[c], rows / width);
      // The last cell holds both its edges.
      if (filled <= width && data.rank(c) > (c + 1 < cells ? 1 : 2)) detail.unresolved[c] = 1;
    }
  };
  double excess = HUGE_VAL;
  // A tree is blind to a jump at one of its splits, so two are grown that split at other places.
  for (const double share : {0.5, kGoldenShare}) {
    const std::vector<std::size_t> starts = with_width(width, [&](auto fixed_width) {
      const Tree<fixed_width> tree(data, scatter, hidden, share);
      const auto used = static_cast<double>(width * (tree.starts().size() - 1));
      excess = std::min(excess, tree.left() / std::max(1.0, data.n - used));
      return tree.starts();
    });
    for (std::size_t leaf = 0; leaf + 1 < starts.size(); ++leaf)
      take_leaf(starts[leaf], starts[leaf + 1]);
  }
  // Faint detail everywhere pays for no split, but leaves more than the finest scales' noise. That
  // reading is the less sure, the heavier its tails.
  const FineNoise& fine = scatter.fine;
  if (fine.known && fine.inflation(data.n) == 1.0) {
    const double tails = std::max(1.0, static_cast<double>(fine.untrimmed / fine.variance));
    const double doubt = kClearDeviations * std::sqrt(2.0 / fine.freedom);
    if (excess > (kNoiseMargin + doubt) * tails * tails) {
      for (std::size_t c = 0; c < cells; c += width)
        take_leaf(c, std::min<std::size_t>(c + width, cells));
    }
  }
  find_jumps(data, scatter, detail);
  const auto step = [&](std::size_t c) {
    return kLengthGrowth * (edges[c + 1] - edges[c - 1]) / 2;
  };
  for (std::size_t c = 1; c < cells; ++c) length[c] = std::min(length[c], length[c - 1] + step(c));
  for (std::size_t c = cells; --c > 0;)
    length[c - 1] = std::min(length[c - 1], length[c] + step(c));
  const auto [shortest, longest] = std::minmax_element(length.begin(), length.end());
  detail.is_uneven = !detail.jumps.empty() || *longest > kKnotsPerLength / 2 * *shortest;
  return detail;
}

}  // namespace fastcurve::core
