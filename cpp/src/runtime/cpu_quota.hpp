// The share of the machine that a container may use.
#pragma once

#include <optional>
#include <string>

namespace fastcurve::core {

/// The tightest CPU quota on this process's control group or those above it, in CPUs, rounded up.
/// `root` is the folder that holds proc and sys.
std::optional<int> cpu_quota(const std::string& root = "");

}  // namespace fastcurve::core
