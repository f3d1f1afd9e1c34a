#include "check.hpp"
#include "fastcurve/batch.hpp"
#include "fastcurve/core/curve_fitting.hpp"
#include "fastcurve/core/spline.hpp"

namespace {

using namespace fastcurve;

// Column s is the line s + (2 - s) x.
Eigen::MatrixXd lines(const Eigen::VectorXd& x, int count) {
  Eigen::MatrixXd y(x.size(), count);
  for (int s = 0; s < count; ++s) y.col(s) = s + (2.0 - s) * x.array();
  return y;
}

void columns_are_series_of_any_model() {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(40, 0.0, 1.0);
  const Eigen::MatrixXd y = lines(x, 3000);
  core::SplineOptions stiff;
  stiff.edf = 4.0;
  check(fit_batch(core::SplineModel(stiff), x, y).fitted(x).isApprox(y), "splines hold lines");
  check(fit_batch(core::SplineModel({}), x, y.leftCols(9)).fitted(x).isApprox(y.leftCols(9)),
        "automatic splines hold lines");
  const Batch batch = fit_batch(core::PolynomialModel(1), x, y, Sigma(0.5));
  check(near(batch.parameters()(1, 7), -5.0), "a slope");
  const double spread = std::sqrt((x.array() - 0.5).square().sum());
  check(near(batch.standard_errors()(1, 7), 0.5 / spread), "its error");
  check(near((*batch.fit(7))(2.0), -3.0), "one series as a fit");
  check_throws<std::out_of_range>([&] { batch.fit(3000); }, "no series 3000");
}

void a_short_group_disturbs_no_other() {
  const std::vector<double> x{0, 0, 1, 5, 1};
  const std::vector<double> y{1, 5, 3, 9, 4};
  const Batch batch = fit_groups(core::PolynomialModel(1), x, y, {70, -3, 70, 1000, -3});
  check(batch.keys() == std::vector<std::int64_t>{-3, 70, 1000}, "keys ascend");
  check(near(batch.parameters()(1, 0), -1.0) && near(batch.parameters()(1, 1), 2.0), "slopes");
  check(!batch.ok(2) && batch.statistics(2).n == 1, "one point is no line");
  check_throws<core::Undetermined>([&] { batch.fit(2); }, "at least 2 distinct x");
}

}  // namespace

int main() {
  columns_are_series_of_any_model();
  a_short_group_disturbs_no_other();
}
