// What a fit and its noise say about the world: tests, unknowns and peaks.
#pragma once

#include <vector>

#include "fastcurve/core/fit.hpp"

namespace fastcurve::core {

/// P(|T| >= |t|) for Student's T, or the normal if `freedom` is infinite. NaN for NaN.
double two_sided_p(double t, double freedom);
void two_sided_p(const double* t, const double* freedom, std::size_t n, double* p);

/// Of each of the fit's parameters, against zero.
std::vector<double> pvalues(const Fit& fit);

/// The derivative as a fit, whose confidence band is that of the slope, or of a higher order.
Fit derivative(const Fit& fit, int order);

/// As Curve::inverse. A reading within four standard deviations of an end follows the curve
/// outward.
void inverse(const Fit& fit, const double* y, std::size_t n, Interval within, Outside outside,
             double* x);

/// The least and greatest x whose prediction band, for a mean of `replicates` points, holds each y.
/// They are sought in `within`, and followed outward from the ends that it shares with the domain.
/// Infinite if the band holds y all the way, and NaN if it does nowhere. `weighting` and `spread`
/// describe one point of each reading, as for Fit::prediction_band.
void inverse_interval(const Fit& fit, const double* y, std::size_t n, double level,
                      double replicates, Weighting weighting, const Column& spread, Interval within,
                      double* lower, double* upper);

/// The x of the maxima that stand out from the noise, ascending. A flat curve has none with about
/// the probability `level`, and one that rises or falls has none more surely.
std::vector<double> peaks(const Fit& fit, double level);
std::vector<double> troughs(const Fit& fit, double level);

}  // namespace fastcurve::core
