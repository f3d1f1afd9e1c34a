// The C++ interface against plain Eigen. Words on the command line select rows.
#include <exception>
#include <fastcurve/fastcurve.hpp>
#include <random>

#include "harness.hpp"
#include "recipes.hpp"

namespace {

using Eigen::VectorXd;
using recipes::Basis;

constexpr Eigen::Index kMostRowsForSlowPeers = 100000;  // beyond it they take seconds or gigabytes

struct Points {
  std::string name;
  VectorXd x;
  VectorXd y;
};

/// Evenly spaced in [0, 1] and shuffled, with a bend at 0.4.
Points make_points(const std::string& count) {
  const auto n = static_cast<Eigen::Index>(std::stod(count));
  VectorXd x = VectorXd::LinSpaced(n, 0.0, 1.0);
  std::shuffle(x.begin(), x.end(), std::mt19937(0));  // NOLINT(bugprone-random-generator-seed)
  return {", " + count + " points", x,
          (x.array() - 0.4).abs() + 0.03 * VectorXd::Random(n).array()};
}

std::vector<double> even_knots(int count) {
  std::vector<double> knots;
  for (int k = 1; k <= count; ++k) knots.push_back(k / (count + 1.0));
  return knots;
}

/// `fit()` is the least-squares fit in `basis`. Both sides end with its value at x = 0.
template <class MakeFit>
void time_fit_and_values(const harness::Table& table, const std::string& name, const Points& points,
                         const Basis& basis, const MakeFit& fit) {
  const VectorXd& x = points.x;
  const VectorXd& y = points.y;
  const auto solve = [&] { return recipes::normal_equations(basis, x, y).coef; };
  std::vector<harness::Peer> peers{{"normal equations", [&] { return solve().head(1).eval(); }}};
  if (x.size() <= kMostRowsForSlowPeers) {
    peers.push_back({"QR", [&] { return recipes::qr(basis, x, y).head(1).eval(); }});
  }
  table.row(name + points.name, [&] { return VectorXd::Constant(1, fit()(0.0)); }, peers);

  const auto curve = fit();
  const VectorXd coef = solve();
  table.row("values of " + name + points.name, [&] { return curve(x); },
            {{basis.knots.empty() ? "Horner" : "Horner and hinges",
              [&] { return recipes::evaluate(basis, coef, x); }}});
}

void time_all(const harness::Table& table, const Points& points) {
  const VectorXd& x = points.x;
  const VectorXd& y = points.y;
  const volatile int cubic = 3;  // neither side may specialise on it

  if (x.size() <= kMostRowsForSlowPeers) {
    fastcurve::CurveFitting fitting(cubic);
    const auto map = [&] {
      fitting.MAP(x, y, 0.0);
      return fitting.coef();
    };
    table.row("MAP, degree 3" + points.name, map,
              {{"textbook", [&] { return recipes::textbook(cubic, x, y); }}},
              x.size() == kMostRowsForSlowPeers ? 200.0 : 2.0);
  }

  for (const int degree : {int{cubic}, 7}) {
    time_fit_and_values(table, "polynomial, degree " + std::to_string(degree), points, {degree, {}},
                        [&] { return fastcurve::fit_polynomial(x, y, degree); });
  }

  const int knots = x.size() < 100 ? 2 : 20;
  fastcurve::SplineOptions spline;
  spline.knots = even_knots(knots);
  spline.smoothing = 0.0;
  time_fit_and_values(table, "spline, " + std::to_string(knots) + " knots", points,
                      {cubic, even_knots(knots)},
                      [&] { return fastcurve::fit_spline(x, y, spline); });

  fastcurve::SegmentsOptions given;
  given.breakpoints = even_knots(2);
  time_fit_and_values(table, "3 given segments", points, {1, even_knots(2)},
                      [&] { return fastcurve::fit_segments(x, y, given); });

  fastcurve::SegmentsOptions searched;
  searched.segments = 2;
  searched.min_points = 2;
  table.row(
      "2 searched segments" + points.name,
      [&] { return fastcurve::fit_segments(x, y, searched).breakpoints(); },
      {{"golden section", [&] { return VectorXd::Constant(1, recipes::golden_section(x, y)); }}});
}

}  // namespace

int main(int count, char** arguments) try {
  const harness::Table table({arguments + 1, arguments + count});
  for (const char* n : {"10", "1e3", "1e5", "1e7"}) time_all(table, make_points(n));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
