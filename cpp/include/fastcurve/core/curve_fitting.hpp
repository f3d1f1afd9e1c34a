// The polynomial solver, over pointers and sizes. <fastcurve/curve_fitting.hpp> adds Eigen types.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fastcurve/core/model.hpp"
#include "fastcurve/core/polynomial_fit.hpp"

namespace fastcurve::core {

/// The highest degree that a fit tries when it chooses its own.
inline constexpr int kMostAutoDegree = 15;

struct Point {
  double x;
  double y;
};

struct PolynomialOptions : FitOptions {
  double ridge = 0.0;          // lambda
  std::vector<Point> through;  // the curve passes exactly through these
  bool choose_degree = false;  // take the best degree up to the given one; not with ridge
};

class PolynomialModel final : public Model {
 public:
  /// 0 <= degree <= kMaxDegree.
  explicit PolynomialModel(int degree, PolynomialOptions options = {});

  int degree() const { return degree_; }
  const PolynomialOptions& options() const override { return options_; }
  Flexibility flexibility() const override {
    return options_.choose_degree ? Flexibility::local : Flexibility::global;
  }
  double nanoseconds(std::size_t rows) const override;
  std::vector<std::string> parameter_names() const override;
  std::unique_ptr<Plan> plan(const Data& data) const override;
  std::shared_ptr<Fit> least_squares(const Data& data) const override;

 private:
  int degree_;
  PolynomialOptions options_;
};

/// What a CurveFitting has taken in, as plain numbers for storage. The entries of A, solution and
/// rss are triples (hi, lo, e) that stand for (hi + lo) 2^e.
struct SummaryState {
  std::vector<double> nodes;     // (K): those of the Newton basis, and one more
  std::vector<double> weights;   // (K): of the nodes
  std::vector<double> scales;    // (K - 1)
  std::vector<double> A;         // (K (K + 1) / 2, 3): the lower half, row by row
  std::vector<double> solution;  // (K, 3)
  std::vector<double> rss;       // (3)
  std::int64_t n = 0;
  Interval domain;
  Weighting weighting = Weighting::none;
  std::vector<double> residuals;  // their sums along x; empty if they were not kept
};

struct Summary;
struct ResidualGrid;

/// The MAP estimate of a polynomial's coefficients: the solution of (A + lambda I) w = T, with
/// A_ij = sum x^(i+j) and T_i = sum x^i t. Bad arguments throw std::invalid_argument and change
/// nothing. Copies are cheap and independent.
class CurveFitting {
 public:
  /// 0 <= degree <= kMaxDegree. `noise` governs `add` and `solve`.
  explicit CurveFitting(int degree, NoiseMode noise = NoiseMode::automatic);
  CurveFitting(int degree, const std::optional<SummaryState>& state,
               std::shared_ptr<const PolynomialFit> fit, NoiseMode noise = NoiseMode::automatic);

  /// Forgets earlier data, builds A and T in one pass, and solves. Its errors are the
  /// textbook's, and so are those of any `solve` that includes its rows.
  void MAP(const Data& data, double lambda = 0.0);
  void MAP(const Data& data, const PolynomialOptions& options);

  /// Takes in more rows: any number, in any order and over any range.
  void add(const Data& data);
  /// Takes in all that `other`, of the same degree and noise, has taken in.
  void merge(const CurveFitting& other);
  /// Fits all the data so far. Adding may go on.
  PolynomialFit solve(double lambda = 0.0);
  PolynomialFit solve(const PolynomialOptions& options);

  /// The latest fit. Throws std::logic_error if there is none yet, as does `y`.
  const std::shared_ptr<const PolynomialFit>& fit() const;
  bool has_fit() const { return fit_ != nullptr; }
  double y(double x) const { return (*fit())(x); }

  int degree() const { return degree_; }
  NoiseMode noise() const { return noise_; }
  /// The rows taken in so far.
  std::int64_t n() const;
  /// Nothing if there are none.
  std::optional<SummaryState> state() const;

 private:
  void absorb(std::shared_ptr<const Summary> more, std::shared_ptr<const ResidualGrid> residuals);

  int degree_;
  NoiseMode noise_;
  std::shared_ptr<const Summary> summary_;         // null until a row counts
  std::shared_ptr<const ResidualGrid> residuals_;  // of its solution; null unless it has all rows
  std::shared_ptr<const PolynomialFit> fit_;
};

}  // namespace fastcurve::core
