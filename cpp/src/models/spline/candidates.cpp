#include "models/spline/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "models/spline/local.hpp"
#include "models/spline/penalty.hpp"
#include "models/spline/rounding.hpp"
#include "models/spline/smoothing.hpp"

namespace fastcurve::core {
namespace {

// What a candidate pays for being less plain: for each further window in which it chose its own
// lambda, and for a form that was read off the data or leaves x aside.
constexpr double kChargePerWindow = 0.5;
constexpr double kChargePerForm = 4.0;
// In degrees of freedom. Each window is half the one before.
constexpr double kWidestWindow = 4.0;
constexpr double kNarrowestWindow = 0.5;
// Beyond this share of the rows, a search can always find a way through them all that flatters the
// criterion.
constexpr double kMostEdfShare = 0.75;

struct Candidate {
  PenaltyForm form;
  std::vector<double> lambda;  // for each equation of separate_penalty; empty for the plain one
  double score;
};

class Contest {
 public:
  Contest(const CellData& data, const Scatter& scatter, const Detail& detail,
          SplineProblem& problem, Interval y)
      : data_(data),
        scatter_(scatter),
        detail_(detail),
        problem_(problem),
        criterion_(data, problem.basis(), scatter, y) {}

  /// The problem's own penalty. Returns its lambda.
  double enter_plain() {
    const double lambda = SmoothingScale(data_, problem_).by_reml(scatter_);
    const Trial trial = judged(everywhere(lambda));
    form_ = {trial.order()};
    enter({}, trial, 0.0);
    return lambda;
  }

  /// For the candidates that follow.
  void take_form(PenaltyForm form) {
    form_ = form;
    problem_.set_penalty(separate_penalty(problem_.basis(), data_, form));
  }

  std::vector<double> everywhere(double lambda) const {
    return std::vector<double>(problem_.penalty().size(), lambda);
  }

  std::vector<double> by_reml() const {
    return everywhere(SmoothingScale(data_, problem_, form_.by_rank).by_reml(scatter_));
  }

  void enter_as_it_is(const std::vector<double>& lambda, double charge) {
    enter(lambda, judged(lambda), charge);
  }

  /// What becomes of lambda as it adapts in ever narrower windows, from this one on.
  void enter_adapted(std::vector<double> lambda, double window, double charge, bool start_too) {
    const double most = stiffest(data_, problem_.basis(), form_.order);
    if (start_too) enter_as_it_is(lambda, charge);
    free_jumps(lambda, data_, problem_.basis(), detail_.clear_jumps);
    Trial trial = judged(lambda);
    while (window >= kNarrowestWindow) {
      for (int step = 0; step < 2; ++step) {
        if (!std::isfinite(trial.edf + trial.rss) || trial.edf + 1.0 > scatter_.n) return;
        adapt(lambda, trial, criterion_, window, most);
        trial = tried(lambda);
      }
      if (trial.edf > kMostEdfShare * scatter_.n && scatter_.least < scatter_.most) return;
      const double windows = (trial.edf - form_.order) / window;
      enter(lambda, trial, charge + kChargePerWindow * std::max(0.0, windows - 1.0));
      window /= 2;
    }
  }

  /// A ladder of ever smaller lambda. The likelihood expects most of a curve to be slow, and so
  /// takes a faint, fast cycle for noise.
  void enter_rougher(double lambda) {
    const double rung = std::pow(2.0, -0.5 * form_.order);  // a fifth more degrees of freedom
    const double most = kMostEdfShare * static_cast<double>(problem_.data().rank());
    const double first_bend =
        lambda_of_length(data_.weight, scaled_range(problem_.basis()), form_.order);
    lambda = std::min(lambda, first_bend) * std::pow(rung, 3);
    while (lambda > 0.0) {
      lambda *= rung;
      Trial trial = tried(everywhere(lambda));
      if (!(trial.edf < most)) return;
      enter(everywhere(lambda), trial, kChargePerForm);
      trial.rss = problem_.data().leftover;  // no smaller lambda can do better
      if (!(criterion_(trial) + kChargePerForm < best_)) return;
    }
  }

  /// The best first.
  std::vector<Candidate> ranking() && {
    std::stable_sort(all_.begin(), all_.end(),
                     [](const Candidate& a, const Candidate& b) { return a.score < b.score; });
    return std::move(all_);
  }

 private:
  Trial tried(const std::vector<double>& lambda) const {
    poll_for(problem_.data());
    return {problem_.data(), problem_.penalty(), lambda};
  }

  /// As a curve closes in on every row, its score tends to a limit, and is taken short of rounding.
  Trial judged(std::vector<double> lambda) const {
    constexpr double kFarther = 1e3;
    Trial trial = tried(lambda);
    for (int i = 0; i < 4 && scatter_.n - trial.edf < kFarther * kLeastFreedom; ++i) {
      for (double& value : lambda) value *= kFarther;
      trial = tried(lambda);
    }
    return trial;
  }

  void enter(const std::vector<double>& lambda, const Trial& trial, double charge) {
    const double score = criterion_(trial) + charge;
    if (!std::isnan(score)) all_.push_back({form_, lambda, score});
    best_ = std::min(best_, score);
  }

  const CellData& data_;
  const Scatter& scatter_;
  const Detail& detail_;
  SplineProblem& problem_;
  Criterion criterion_;
  PenaltyForm form_;
  double best_ = HUGE_VAL;
  std::vector<Candidate> all_;
};

}  // namespace

Choice choose_smoothing(const SplineSource& source, CellData data, std::vector<double> knots,
                        const Scatter& scatter, const Detail& detail) {
  SplineProblem problem(data, std::move(knots), true);
  const SplineBasis& basis = problem.basis();
  const CellUnits units = source.survey.units();
  const auto scaled = [&](double y) { return (y - units.level) * units.y_scale; };
  Contest contest(data, scatter, detail, problem,
                  {scaled(source.survey.y.lower), scaled(source.survey.y.upper)});
  const int order = penalty_order(basis.degree);
  Smoothing smoothing = contest.enter_plain();
  smoothing.exponent = PenaltyForm{order}.exponent(basis, units);

  // Fewer distinct x leave nothing to tell the candidates apart.
  if (problem.data().rank() > 3) {
    contest.take_form({order});
    contest.enter_adapted(contest.everywhere(smoothing.value), kWidestWindow, 0.0, false);
    // On few rows, the likelihood may be greatest for a curve through them all.
    contest.enter_as_it_is(contest.everywhere(stiffest(data, basis, order)), kChargePerWindow);
    // These start with every jump let loose, and the place of a doubtful one was picked from n.
    const auto doubtful = static_cast<double>(detail.jumps.size() - detail.clear_jumps.size());
    const double for_jumps = 2 * doubtful * std::log(data.n);
    if (detail.is_uneven) {
      contest.enter_adapted(lambda_for(data, basis, detail, order), kWidestWindow / 2,
                            kChargePerForm + for_jumps, false);
    }
    if (order > 1 && !detail.jumps.empty()) {
      contest.take_form({1});
      contest.enter_adapted(lambda_for(data, basis, detail, 1), kWidestWindow / 2,
                            2 * kChargePerForm + for_jumps, false);
    }
    if (basis.degree >= 3) {
      contest.take_form({3});
      const std::vector<double> lambda = contest.by_reml();
      contest.enter_adapted(lambda, kWidestWindow, 0.0, true);
      contest.enter_rougher(lambda[0]);
    }
    contest.take_form({order, true});
    contest.enter_as_it_is(contest.by_reml(), 1.5 * kChargePerForm);
  }

  for (const Candidate& best : std::move(contest).ranking()) {
    smoothing.local = nullptr;
    if (!best.lambda.empty()) {
      smoothing.local =
          std::make_shared<LocalPenalty>(to_local_penalty(basis, units, best.form, best.lambda));
    }
    // By way of the caller's units, so that the caller can have the same again.
    problem.set_penalty(smoothing.local ? from_local_penalty(basis, data, units, *smoothing.local)
                                        : plain_penalty(basis));
    SplineSolution solution = problem.solve(smoothing.local ? 1.0 : smoothing.value);
    if (!rounding_of(data, problem, solution)) continue;
    return {std::move(data), std::move(problem), std::move(solution), std::move(smoothing),
            scatter.fine};
  }
  refuse_as_lost();
}

}  // namespace fastcurve::core
