#include "models/lanes/polynomials.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "curve/newton_basis.hpp"
#include "models/lanes/panels.hpp"
#include "rows/column.hpp"

namespace fastcurve::core {
namespace {

// The kernel's table holds this many vectors at most, so that it stays in cache and its plain sums
// round little. On longer series, the model's fixed cost no longer matters.
constexpr std::size_t kMostTableEntries = 65536;
// Between the costs of one pass and of two.
constexpr double kNanosecondsPerSharedPoint = 0.5;
constexpr double kNanosecondsPerOwnPoint = 3.0;
constexpr double kNanosecondsPerSeries = 25.0;
constexpr double kPi = 3.141592653589793;

/// The roots of the Chebyshev polynomial of this degree, in Leja order.
const double* chebyshev_nodes(int degree) {
  static const auto kByDegree = [] {
    std::array<std::vector<double>, simd::kMostLaneTerms> nodes;
    for (int count = 1; count < simd::kMostLaneTerms; ++count) {
      Points roots;
      for (int k = 0; k < count; ++k) roots.push_back(std::cos(kPi * (k + 0.5) / count), 0.0, 1.0);
      nodes[count] = leja_points(roots, count).x;
    }
    return nodes;
  }();
  return kByDegree[degree].data();
}

/// One of simd::BatchOutput::designs.
struct SavedDesign {
  static std::size_t size(int terms) { return terms * (terms + 7) / 2 + 2; }

  Interval domain() const { return {numbers[0], numbers[1]}; }
  double n() const { return numbers[2]; }
  double edf() const { return numbers[3]; }
  const double* nodes() const { return numbers + 4; }
  const double* scales() const { return nodes() + (terms - 1); }
  const double* spread() const { return scales() + (terms - 1); }
  const double* factor() const { return spread() + terms; }

  std::shared_ptr<const Polynomial> curve(std::vector<double> coef) const {
    coef.resize(terms);
    return std::make_shared<Polynomial>(NewtonBasis{{nodes(), scales()}, {scales(), spread()}},
                                        std::move(coef), domain());
  }

  /// The columns of F are the components.
  Uncertainty uncertainty(double noise) const {
    Uncertainty result;
    std::vector<Wide> covariance(terms * terms);
    const double* column = factor();
    for (int k = 0; k < terms; column += ++k) {
      const auto component = curve({column, column + k + 1});
      WideVector wide(terms);
      std::copy_n(component->newton_coef().begin(), terms, wide.begin());
      const WideVector powers = power_coefficients(component->basis(), wide);
      for (int i = 0; i < terms * terms; ++i)
        covariance[i] += powers[i / terms] * powers[i % terms];
      result.components.push_back(component);
      result.standard_errors.push_back(spread()[k] * noise);
    }
    for (const Wide& entry : covariance) {
      result.covariance.push_back(static_cast<double>(entry) * noise * noise);
    }
    return result;
  }

  const double* numbers;
  int terms;
};

}  // namespace

std::unique_ptr<PolynomialLanes> PolynomialLanes::make(const PolynomialModel& model,
                                                       const SeriesReader& reader) {
  const PolynomialOptions& options = model.options();
  const std::size_t terms = model.degree() + 1;
  const std::size_t rows = reader.is_grid() ? reader.length(0) : 1;
  if (options.choose_degree || !options.through.empty() || terms > simd::kMostLaneTerms ||
      rows == 0 || rows > kMostTableEntries / terms) {
    return nullptr;
  }
  return std::make_unique<PolynomialLanes>(model, reader);
}

PolynomialLanes::PolynomialLanes(const PolynomialModel& model, const SeriesReader& reader)
    : Accelerator(reader.size()),
      model_(model),
      terms_(model.degree() + 1),
      weighting_(reader.data().weighting),
      noise_(noise_check(model.options().noise, weighting_)),
      coef_(uninitialised<double>(reader.size() * terms_)),
      curves_(uninitialised<double>(reader.size() * (terms_ + 2))),
      designs_(uninitialised<const double*>(reader.size())) {
  if (noise_ == simd::kTestedNoise && reader.shares(&Series::Dimension::x)) {
    sort_shared(reader.data().x);
  }
}

// NaN goes last.
void PolynomialLanes::sort_shared(const Column& column) {
  std::vector<double> buffer(is_plain(column) ? 0 : column.size);
  const double* x = read(column, 0, column.size, buffer.data());
  const double* end = x + column.size;
  rising_ = std::adjacent_find(x, end, [](double a, double b) { return !(a < b); }) == end;
  if (rising_) return;
  order_.resize(column.size);
  std::iota(order_.begin(), order_.end(), 0);
  std::sort(order_.begin(), order_.end(), [x](std::size_t a, std::size_t b) {
    return x[a] < x[b] || (std::isnan(x[b]) && !std::isnan(x[a]));
  });
}

double PolynomialLanes::nanoseconds(const SeriesReader& reader) const {
  return (reader.shares_design() ? kNanosecondsPerSharedPoint : kNanosecondsPerOwnPoint) *
             static_cast<double>(reader.points()) +
         kNanosecondsPerSeries * static_cast<double>(reader.size());
}

void PolynomialLanes::fit_blocks(const SeriesReader& reader, std::size_t begin, std::size_t end,
                                 Arena& arena, const std::function<void(const Block&)>& done) {
  using namespace simd;
  const PolynomialKernels& kernels = FASTCURVE_WIDEST(polynomial_kernels);
  PanelReader panels(reader, kMostTableEntries / terms_);
  std::unique_ptr<double[]> scratch;
  std::size_t scratch_size = 0;
  const bool shared = reader.shares_design();
  for (std::size_t index = begin; index < end; ++index) {
    const Block block = reader.block(index);
    const Sharing sharing = !shared ? kNothingShared : index == begin ? kNewDesign : kKeptDesign;
    const BatchTask task{panels(block),
                         terms_,
                         chebyshev_nodes(terms_ - 1),
                         model_.options().ridge,
                         reader.data().omit_nan,
                         noise_,
                         order_.empty() ? nullptr : order_.data(),
                         rising_,
                         sharing};
    if (const std::size_t size = kernels.scratch_size(terms_, task.rows); size > scratch_size) {
      scratch.reset(new double[size]);
      scratch_size = size;
    }
    double* room = arena.room((block.count + 1) * SavedDesign::size(terms_));
    BatchOutput out{block.first,    block.step, verdicts_.get(), coef_.get(), curves_.get(),
                    designs_.get(), room};
    kernels.fit(task, out, scratch.get());
    arena.take(out.free - room);
    done(block);
  }
}

// The kernel vouches only for sums far from the limits of a double.
Statistics PolynomialLanes::statistics(std::size_t series) const {
  if (!has_fit(series)) return {static_cast<std::int64_t>(*curve(series)), NAN, NAN, NAN, NAN};
  const SavedDesign design{designs_.get()[series], terms_};
  const double rss = this->rss(series);
  const double total = curve(series)[terms_ + 1];
  const double freedom = design.n() - design.edf();
  return {static_cast<std::int64_t>(design.n()),
          rss,
          design.edf(),
          freedom > 0.0 ? std::sqrt(rss / freedom) : NAN,
          total > 0.0 ? 1.0 - rss / total : 1.0,
          weighting_};
}

std::string PolynomialLanes::reason(std::size_t series) const {
  const std::int64_t n = statistics(series).n;
  if (n == 0) return "no points are left to fit: all rows are missing, masked or of weight zero";
  return "degree " + std::to_string(terms_ - 1) + " needs at least " + std::to_string(terms_) +
         " distinct x values, but the usable points number " + std::to_string(n);
}

double PolynomialLanes::standard_errors(std::size_t series, double* out) const {
  const SavedDesign design{designs_.get()[series], terms_};
  const double noise = statistics(series).noise();
  for (int k = 0; k < terms_; ++k) out[k] = design.spread()[k] * noise;
  return weighting_ == Weighting::sigma ? HUGE_VAL : design.n() - design.edf();
}

std::shared_ptr<const Fit> PolynomialLanes::fit(std::size_t series, const Data* rows) const {
  const SavedDesign design{designs_.get()[series], terms_};
  const Statistics own = statistics(series);
  const auto textbook = [&] {
    return
        [numbers = std::vector<double>(design.numbers, design.numbers + SavedDesign::size(terms_)),
         terms = terms_,
         noise = own.noise()] { return SavedDesign{numbers.data(), terms}.uncertainty(noise); };
  };
  const Fit bare(design.curve({curve(series), curve(series) + terms_}), own);
  const double* powers = coef_.get() + series * terms_;
  return std::make_shared<PolynomialFit>(
      rows != nullptr ? with_errors_of(core::fit(model_, *rows), bare) : bare.settled(textbook()),
      std::vector<double>(powers, powers + terms_), model_.options().ridge);
}

simd::NewtonForm PolynomialLanes::form(std::size_t series) const {
  if (!has_fit(series)) return {terms_ - 1, nullptr, nullptr, nullptr};
  const SavedDesign design{designs_.get()[series], terms_};
  return {terms_ - 1, design.nodes(), design.scales(), curve(series)};
}

}  // namespace fastcurve::core
