#include "models/polynomial/tap.hpp"

#include <algorithm>

#include "inference/with_noise.hpp"
#include "models/polynomial/summary.hpp"
#include "rows/column.hpp"

namespace fastcurve::core {
namespace {

// Fewer rows are still in the cache for a second pass.
constexpr std::size_t kLeastTappedRows = 1 << 18;
// Beyond this degree the second reading hardly counts, and cells no longer resolve the curve.
constexpr int kMostTappedDegree = 12;
// The sample's fit may leave this much more than the least sum of squares.
constexpr double kMostRoughExcess = 1.1;
// Of the noise, and so about a hundredth of the error of a cell's mean at a million rows.
constexpr double kLineErrorShare = 4e-4;

}  // namespace

void ResidualTap::open(const Rows& rows, const Points& sample, int degree) {
  const std::vector<double>& x = sample.x;
  if (rows.size() < kLeastTappedRows || degree > kMostTappedDegree || x.empty() ||
      !(std::is_sorted(x.begin(), x.end()) || std::is_sorted(x.rbegin(), x.rend()))) {
    return;
  }
  Data data({x.data(), x.size()}, {sample.y.data(), x.size()});
  if (rows.data().weighting != Weighting::none) data.weighting = Weighting::weights;
  data.w = {sample.w.data(), x.size()};
  const Summary summary = summarise(data, degree);
  rough_ = summary.curve();
  if (!rough_) return;
  pass_.emplace(*rough_, rows,
                EvenCells::over(rough_->domain(), residual_cell_count(degree + 1.0)));
  pass_->allow_lines(kLineErrorShare *
                     std::sqrt(std::min(1.0, 1e6 / static_cast<double>(rows.size()))) *
                     static_cast<double>(sqrt(summary.rss / summary.A(0, 0))));
  parts_.resize(Chunks(rows.size()).count());
}

std::size_t ResidualTap::begin(const Rows& rows, std::size_t first_row, std::size_t end_row) {
  const std::size_t chunk = first_row / Chunks(rows.size()).begin(1);
  const double first = entry(rows.data().x, first_row);
  const double last = entry(rows.data().x, end_row - 1);
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it is open
  parts_[chunk] = pass_->part_for({std::min(first, last), std::max(first, last)});
  return chunk;
}

void ResidualTap::close(bool sound) {
  const auto held = [](const ResidualPass::Part& part) { return part.held; };
  if (sound && pass_ && std::all_of(parts_.begin(), parts_.end(), held))
    found_ = pass_->total(parts_);
  pass_.reset();
}

std::optional<ResidualCells> ResidualTap::residuals_from(const Curve& curve) {
  if (!found_ || found_->is_crowded() || curve.domain().lower != rough_->domain().lower ||
      curve.domain().upper != rough_->domain().upper) {
    return std::nullopt;
  }
  const auto squares = [&] {
    double sum = 0.0;
    for (const ResidualCell& cell : found_->cells) sum += cell.squares;
    return sum;
  };
  const double before = squares();
  found_->rebase(*rough_, curve);
  if (!(before <= kMostRoughExcess * squares())) return std::nullopt;
  return std::move(found_);
}

}  // namespace fastcurve::core
