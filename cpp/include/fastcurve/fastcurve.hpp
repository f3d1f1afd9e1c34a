// The whole Eigen-facing interface.
#pragma once

#include "fastcurve/batch.hpp"
#include "fastcurve/core/config.hpp"
#include "fastcurve/curve_fitting.hpp"
#include "fastcurve/formula.hpp"
#include "fastcurve/polynomial.hpp"
#include "fastcurve/segments.hpp"
#include "fastcurve/spline.hpp"
