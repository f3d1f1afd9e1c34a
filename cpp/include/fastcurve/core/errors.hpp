// The one error that a caller may want to tell from the others.
#pragma once

#include <stdexcept>

namespace fastcurve::core {

/// The values and the options are each valid, but these rows cannot determine this fit: they are
/// too few, too alike, or do not reach a knot. Other rows may.
class Undetermined : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace fastcurve::core
