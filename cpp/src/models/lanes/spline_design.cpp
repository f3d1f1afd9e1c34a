#include "models/lanes/spline_design.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/scaling.hpp"
#include "models/lanes/panels.hpp"
#include "models/spline/result.hpp"
#include "rows/column.hpp"
#include "runtime/errors.hpp"
#include "simd/kernels/noise_gate.hpp"

namespace fastcurve::core {
namespace {

// One y shows the size of the rounding; another may have this many times as much.
constexpr double kRoundingMargin = 4.0;

/// Between -1 and 1, with a share of every frequency: a trend, and the fractions of i^2 / phi.
double made_up_y(std::size_t i, std::size_t n) {
  const auto rank = static_cast<double>(i);
  return rank / static_cast<double>(n) - std::fmod(0.6180339887498949 * rank * rank, 1.0);
}

}  // namespace

SharedSpline::SharedSpline(const SplineModel& model, const SeriesReader& reader)
    : width_(model.options().degree + 1),
      noise_(noise_check(model.options().noise, reader.data().weighting)) {
  Data data = reader.data();
  std::vector<double> y(data.x.size);
  data.y = {y.data(), y.size()};
  data.omit_nan = false;  // a NaN in x would hide from the kernel whatever y holds in that row
  Rows(data).validate();
  PanelReader panels(reader, y.size());
  const simd::Panels first = panels({0, 1, 1});
  const auto root_at = [&](std::size_t i) { return first.root.data ? first.root.data[i] : 1.0; };
  std::vector<std::pair<double, std::size_t>> sorted;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (root_at(i) > 0.0) sorted.emplace_back(entry(data.x, i), i);
  }
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t i = 0; i < sorted.size(); ++i) y[sorted[i].second] = made_up_y(i, sorted.size());

  const Rows rows(data);
  const SplineSource source = source_of(rows, width_ - 1);
  Choice choice = choose(source, model.options());
  const SplineBasis basis = choice.problem.basis();
  size_ = basis.size();
  weight_exponent_ = source.survey.units().weight_exponent;
  for (std::size_t j = 0; j < size_; ++j) {
    const Equation row = choice.solution.combined.equation(j);
    factor_.push_back(1.0 / row.weight);
    for (int k = 1; k < width_; ++k) factor_.push_back(j + k < size_ ? row.a[k] : 0.0);
  }
  pattern_ = std::make_shared<SplineFit>(make_fit(source, std::move(choice), model.options()));

  std::vector<double> powers;
  for (int j = 0; j < width_; ++j) {
    pieces_ = basis.pieces([j](std::size_t) {
      BandRow only{};
      only[j] = 1.0;
      return only;
    });
    powers.resize(pieces_.coef.size() * width_);
    for (std::size_t p = 0; p < pieces_.origins.size(); ++p) {
      std::copy_n(&pieces_.coef[p * width_], width_, &powers[(p * width_ + j) * width_]);
    }
  }
  pieces_.coef = std::move(powers);
  index_ = CellIndex(pieces_.breaks);

  const auto unit = static_cast<double>(sqrt(ldexp(Wide(1.0), -weight_exponent_)));
  bool tied = false;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const auto [x, place] = sorted[i];
    tied = tied || (i > 0 && x == sorted[i - 1].first);
    places_.push_back(place);
    roots_.push_back(root_at(place) * unit);
    cells_.push_back(cell_of(index_.locate(x)));
    const BandBlock values = basis.taylor(cells_.back(), x, 0.0);
    for (int j = 0; j < width_; ++j) values_.push_back(values[j][0]);
  }
  if (noise_ == simd::kTestedNoise && (tied || sorted.size() > simd::kMostSingleRows)) {
    noise_ = simd::kAnyNoise;
  } else if (noise_ == simd::kTestedNoise && sorted.size() < simd::kLeastTestedRows) {
    noise_ = simd::kTextbookNoise;
  }
  check_kernel(y);
}

void SharedSpline::check_kernel(const std::vector<double>& y) {
  using namespace simd;
  std::vector<double> scratch(scratch_size());
  std::vector<double> result(size_ + 3);
  Verdict verdict = Verdict::declined;
  FASTCURVE_WIDEST(spline_kernels)
      .fit(design(), {y.data(), 1, 0, nullptr}, 1, 0, 1, &verdict, result.data(), scratch.data());
  if (verdict == Verdict::declined) refuse("the kernel cannot fit this design");
  double error = kEpsilon;
  for (std::size_t j = 0; j < size_; ++j) {
    error = std::max(error, std::abs(result[j] + result[size_] - pattern_->coef()[j]));
  }
  accuracy_ = kRoundingMargin * error;
}

simd::SplineDesign SharedSpline::design() const {
  return {places_.size(), size_,         width_,         places_.data(), cells_.data(),
          values_.data(), roots_.data(), factor_.data(), accuracy_,      noise_};
}

std::size_t SharedSpline::scratch_size() const {
  return simd::kMaxLanes * (places_.size() + size_ + width_ + 1);
}

std::size_t SharedSpline::cell_of(std::size_t piece) const {
  return std::clamp<std::size_t>(piece, 1, pieces_.origins.size() - 2) - 1;
}

// The B-splines add up to 1, so differences serve, and a level curve comes out exactly so.
template <int Fixed>
inline auto SharedSpline::taylor(const double* result, std::size_t piece) const {
  std::array<double, (Fixed > 0 ? Fixed : kMostWidth)> out{};
  const int width = Fixed > 0 ? Fixed : width_;
  const double* coef = result + cell_of(piece);
  const double* powers = &pieces_.coef[piece * width * width];
  for (int k = 0; k < width; ++k) out[k] = (coef[1] - coef[0]) * powers[width + k];
  for (int j = 2; j < width; ++j) {
    for (int k = 0; k < width; ++k) out[k] += (coef[j] - coef[0]) * powers[j * width + k];
  }
  out[0] = out[0] + coef[0] + result[size_];
  return out;
}

std::shared_ptr<const Curve> SharedSpline::curve(const double* result) const {
  Pieces own{pieces_.degree, pieces_.breaks, pieces_.origins, {}, pieces_.scale};
  own.coef.resize(own.origins.size() * width_);
  for (std::size_t p = 0; p < own.origins.size(); ++p) {
    std::copy_n(taylor<0>(result, p).begin(), width_, &own.coef[p * width_]);
  }
  return std::make_shared<PiecewisePolynomial>(std::move(own), pattern_->curve()->domain());
}

template <int Fixed>
void SharedSpline::evaluate_as(const double* result, const double* x, const std::uint32_t* pieces,
                               std::size_t n, double* __restrict out) const {
  const int degree = (Fixed > 0 ? Fixed : width_) - 1;
  for (std::size_t i = 0; i < n;) {
    const std::uint32_t piece = pieces[i];
    const auto coef = taylor<Fixed>(result, piece);
    do {
      const double u = (x[i] - pieces_.origins[piece]) * pieces_.scale;
      double value = coef[degree];
      for (int k = degree - 1; k >= 0; --k) value = value * u + coef[k];
      out[i++] = value;
    } while (i < n && pieces[i] == piece);
  }
}

void SharedSpline::evaluate(const double* result, const double* x, const std::uint32_t* pieces,
                            std::size_t n, double* out) const {
  width_ == 4 ? evaluate_as<4>(result, x, pieces, n, out)
              : evaluate_as<0>(result, x, pieces, n, out);
}

}  // namespace fastcurve::core
