#include <Eigen/LU>
#include <cmath>
#include <fastcurve/curve_fitting.hpp>
#include <random>
#include <stdexcept>
#include <vector>

#include "check.hpp"

namespace {

using Eigen::VectorXd;
using fastcurve::CurveFitting;

void solves_the_textbook_equations(int n, double lambda) {
  const VectorXd x = VectorXd::LinSpaced(n, -1.0, 1.5);
  const VectorXd t = (3.0 * x).array().sin();
  Eigen::Matrix4d A = lambda * Eigen::Matrix4d::Identity();
  Eigen::Vector4d T;
  for (int i = 0; i < 4; ++i) {
    T[i] = (x.array().pow(i) * t.array()).sum();
    for (int j = 0; j < 4; ++j) A(i, j) += x.array().pow(i + j).sum();
  }
  const Eigen::Vector4d w = A.inverse() * T;

  CurveFitting fitting(3);
  fitting.MAP(x, t, lambda);
  check(fitting.coef().isApprox(w, 1e-10), "coef solves (A + lambda I) w = T");
  check(std::abs(fitting.y(1.0) - w.sum()) < 1e-10, "y(1) is the sum of the coefficients");
  check(fitting.y(x)[n - 1] == fitting.y(1.5), "y of a vector is y of each entry");
}

void takes_any_kind_of_vector() {
  Eigen::Matrix<double, 2, 4> table;
  table << 0, 1, 2, 3, 1, 3, 5, 7;
  const std::vector<double> x{0, 1, 2, 3};
  const Eigen::Map<const VectorXd> map(x.data(), 4);
  const auto gives_the_line = [](const auto& xs, const auto& ts) {
    CurveFitting fitting(1);
    fitting.MAP(xs, ts, 0.0);
    return fitting.coef().isApprox(Eigen::Vector2d(1, 2)) && std::abs(fitting.y(xs)[1] - 3) < 1e-14;
  };
  check(gives_the_line(table.row(0), table.row(1)), "strided rows");
  check(gives_the_line(x, 2.0 * map.array() + 1.0), "a std::vector and an expression");
  check(gives_the_line(map.head(3), std::vector<double>{1, 3, 5}), "a block of a map");
}

void refuses_bad_input() {
  using Bad = std::invalid_argument;
  using List = std::vector<double>;
  const List good{0, 1, 2};
  CurveFitting fitting(2);
  check_throws<std::logic_error>([&] { fitting.y(0.0); }, "MAP");
  check_throws<Bad>([] { return CurveFitting(-1); }, "degree must be between 0 and 100, got -1");
  fitting.MAP(good, good);
  check_throws<Bad>([&] { fitting.MAP(List{}, List{}); }, "empty");
  check_throws<Bad>([&] { fitting.MAP(good, List{1, 2}); }, "same length, got 3 and 2");
  check_throws<Bad>([&] { fitting.MAP(good, List{1, NAN, 2}); }, "t has a missing value");
  check_throws<Bad>([&] { fitting.MAP(List{0, 1, INFINITY}, good); }, "x must be finite");
  check_throws<Bad>([&] { fitting.MAP(List{0, 1, 1}, good); }, "3 distinct x values, got 2");
  check_throws<Bad>([&] { fitting.MAP(good, good, -1.0); }, "not negative, got -1");
  const List weights{1, -2, 1};
  fastcurve::core::Data data({good.data(), 3}, {good.data(), 3});
  data.weighting = fastcurve::core::Weighting::weights;
  data.w = {weights.data(), 3};
  check_throws<Bad>([&] { fitting.MAP(data); }, "got -2 at index 1");
  check(std::abs(fitting.y(5.0) - 5.0) < 1e-14, "refused input leaves the earlier fit");
}

void allows_for_correlated_noise() {
  constexpr int kRows = 20000;
  constexpr int kRepeats = 4;
  const VectorXd x = VectorXd::LinSpaced(kRows, 0.0, 1.0);
  VectorXd t(kRows);
  std::mt19937 random(0);  // NOLINT(cert-msc32-c, cert-msc51-cpp, bugprone-random-generator-seed)
  for (int i = 0; i < kRows; i += kRepeats) {
    t.segment(i, kRepeats).setConstant(static_cast<double>(random() % 1001));
  }
  CurveFitting stream(1);
  CurveFitting textbook(1, fastcurve::core::NoiseMode::independent);
  stream.add(x, t);
  textbook.add(x, t);
  const double plain = textbook.solve().standard_errors()[1];
  check(textbook.fit().noise().is_textbook(), "an independent stream examines nothing");
  for (const auto& fit : {stream.solve(), fastcurve::fit_polynomial(x, t, 1)}) {
    check(std::abs(fit.standard_errors()[1] / plain - 2.0) < 0.4, "four copies double the error");
  }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test
  for (const int n : {10, 200000}) {
    for (const double lambda : {0.0, 0.5}) solves_the_textbook_equations(n, lambda);
  }
  takes_any_kind_of_vector();
  refuses_bad_input();
  allows_for_correlated_noise();
}
