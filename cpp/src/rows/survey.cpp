#include "rows/survey.hpp"

#include <algorithm>

#include "linalg/scaling.hpp"
#include "rows/reduce.hpp"
#include "runtime/errors.hpp"
#include "simd/cell_kernels.hpp"

namespace fastcurve::core {
namespace {

constexpr double kSurveyNanosecondsPerRow = 0.5;

Survey survey_range(const Rows& rows, std::size_t begin, std::size_t end) {
  const auto widen = simd::kernels().cells->widen;
  Survey found;
  Interval w{HUGE_VAL, 0.0};
  Points space;
  rows.for_each_tile(begin, end, [&](const simd::Tile& raw, std::size_t first_row) {
    const simd::Tile tile = rows.checked(raw, first_row, space);
    found.n += static_cast<std::int64_t>(tile.n);
    widen(tile.x, tile.n, found.x.lower, found.x.upper);
    widen(tile.y, tile.n, found.y.lower, found.y.upper);
    if (tile.w != nullptr) widen(tile.w, tile.n, w.lower, w.upper);
  });
  if (found.n > 0) found.weight_exponent = exponent_of(w.upper) + rows.weight_exponent();
  return found;
}

}  // namespace

void Survey::add(const Survey& other) {
  n += other.n;
  x = hull(x, other.x);
  y = hull(y, other.y);
  weight_exponent = std::max(weight_exponent, other.weight_exponent);
}

CellUnits Survey::units() const {
  // Nearer to zero than any y, so that taking it off rounds away no digit of theirs.
  const double level = std::clamp(0.0, y.lower, y.upper);
  const double reach = std::max(y.upper - level, level - y.lower);
  return {level, unit_scale(reach > 0.0 ? reach : level), weight_exponent};
}

Survey survey(const Rows& rows) {
  const auto of_range = [&](std::size_t begin, std::size_t end) {
    return survey_range(rows, begin, end);
  };
  return reduce(rows.size(), kSurveyNanosecondsPerRow, of_range, &Survey::add);
}

void refuse_changed_data() { refuse("the data changed between two passes over it"); }

}  // namespace fastcurve::core
