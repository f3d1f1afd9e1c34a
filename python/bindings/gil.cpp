#include "gil.hpp"

#include <chrono>
#include <thread>

namespace fastcurve::bindings {

void sleep_until_exit() {
  while (true) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace fastcurve::bindings
