// The options that every model takes.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace fastcurve::core {

/// What errors, bands and automatic choices assume of the noise.
enum class NoiseMode {
  automatic,    // independent and even, unless the data clearly show otherwise
  independent,  // the textbook's assumption, whatever the data show
  correlated,   // slow wander is noise, even where it could be signal
};

struct FitOptions {
  /// Set outliers aside.
  bool robust = false;
  /// Fit the curve with this share of the points below it, instead of the mean. Not with `robust`.
  std::optional<double> quantile;
  NoiseMode noise = NoiseMode::automatic;
  /// How an error message writes an x; as a number if empty.
  std::function<std::string(double)> x_text;

  /// Whether the loss is other than least squares.
  bool reweights() const { return robust || quantile.has_value(); }
  std::string text_of(double x) const;
};

/// Throws for options that no data would make valid.
void check_fit_options(const FitOptions& options);

}  // namespace fastcurve::core
