// The seam between the kinds of fit and all that they share. A model only solves weighted least
// squares; `fit` adds the loss and the noise, and a batch calls `fit` for each series.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fastcurve/core/errors.hpp"
#include "fastcurve/core/fit.hpp"
#include "fastcurve/core/options.hpp"

namespace fastcurve::core {

/// How a curve answers to its data under these options, which decides how outliers are told from
/// signal.
enum class Flexibility {
  global,     // one given formula everywhere: it can overrule a whole stretch of bad points
  piecewise,  // of given complexity: what it is too stiff to follow is set aside
  local,      // it chooses its complexity, and should follow whatever neighbouring points agree on
};

/// How one solve relates to the one before.
struct Step {
  /// A fit by the same plan, from which a search may start.
  const Fit* previous = nullptr;
  /// Whether to choose the complexity anew. If not, that of `previous` stays: its degree, its knots
  /// and smoothing, or its number of segments.
  bool select = true;
};

/// A fit, or why these rows determine none.
struct Outcome {
  std::shared_ptr<Fit> fit;
  std::string reason;
};

/// What a model has settled from the x of its rows: the domain, and whatever else serves every
/// solve. It may keep work from one solve to the next, so it belongs to one thread.
class Plan {
 public:
  virtual ~Plan() = default;

  /// Weighted least squares on rows whose x are among those planned for, with any y and weights.
  /// Rows of weight zero leave the domain as it is. Throws Undetermined if too few count.
  virtual std::shared_ptr<Fit> least_squares(const Data& rows, const Step& step) = 0;

  /// The same, with a status in place of Undetermined.
  Outcome solve(const Data& rows, const Step& step = {});
};

/// A kind of fit with its options, which its constructor has checked. Immutable.
class Model {
 public:
  virtual ~Model() = default;

  virtual const FitOptions& options() const = 0;
  virtual Flexibility flexibility() const = 0;
  /// After so much x the curve, or a part of it, repeats: rows that far apart are neighbours too.
  virtual std::optional<double> period() const { return std::nullopt; }
  /// About how long one thread takes for least squares on this many rows.
  virtual double nanoseconds(std::size_t rows) const = 0;

  /// Those of every fit of this model; empty if the data decide how many there are.
  virtual std::vector<std::string> parameter_names() const { return {}; }

  /// The plan refers to this model, and not to the data.
  virtual std::unique_ptr<Plan> plan(const Data& data) const = 0;

  /// One solve, for which a model may know a shorter way than planning first.
  virtual std::shared_ptr<Fit> least_squares(const Data& data) const {
    return plan(data)->least_squares(data, {});
  }
};

/// The model's fit, under the loss and the noise of its options. It is of the model's own class of
/// Fit. Throws Undetermined, or another std::invalid_argument for a bad value.
std::shared_ptr<Fit> fit(const Model& model, const Data& data);

/// The same for a caller who knows that class.
template <class Kind>
Kind fit_as(const Model& model, const Data& data) {
  return static_cast<Kind&&>(*fit(model, data));
}

}  // namespace fastcurve::core
