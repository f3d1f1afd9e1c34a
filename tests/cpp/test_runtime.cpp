// Numbers in messages, and a container's CPU quota.
#include <fastcurve/core/config.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>

#include "../../cpp/src/runtime/cpu_quota.hpp"
#include "../../cpp/src/runtime/errors.hpp"
#include "check.hpp"

namespace {

namespace fs = std::filesystem;
using fastcurve::core::to_text;

/// The quota on a machine that has these files; 0 for none.
int quota_with(const std::map<std::string, std::string>& files) {
  const fs::path root = fs::absolute("machine-" + std::to_string(std::random_device()()));
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const int quota = fastcurve::core::cpu_quota(root.string()).value_or(0);
  fs::remove_all(root);
  return quota;
}

void test_quotas() {
  const std::string groups = "proc/self/cgroup";
  const std::string top = "sys/fs/cgroup/";
  check(quota_with({}) == 0, "no control groups, no quota");
  check(quota_with({{groups, "0::/"}, {top + "cpu.max", "max 100000"}}) == 0, "max is no quota");
  check(quota_with({{groups, "0::/"}, {top + "cpu.max", "250000 100000"}}) == 3, "it rounds up");
  check(quota_with({{groups, "0::/pod/job"},
                    {top + "pod/cpu.max", "200000 100000"},
                    {top + "pod/job/cpu.max", "400000 50000"}}) == 2,
        "the tightest group above the process decides");
  for (const auto& [written, cpus] : {std::pair{"50000", 1}, {"400000", 4}, {"-1", 0}}) {
    check(quota_with({{groups, "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/"},
                      {top + "cpu/other/cpu.cfs_quota_us", "1"},
                      {top + "cpu/other/cpu.cfs_period_us", "100000"},
                      {top + "cpu/cpu.cfs_quota_us", written},
                      {top + "cpu/cpu.cfs_period_us", "100000"}}) == cpus,
          "version 1, with the container's group mounted at the top");
  }
}

void test_texts() {
  const std::map<std::string, double> texts = {
      {"0", 0.0},          {"-0", -0.0},       {"1500", 1500.0},
      {"1e+05", 1e5},      {"-2.5", -2.5},     {"0.001", 1e-3},
      {"1.5e-09", 15e-10}, {"5e-324", 5e-324}, {"0.30000000000000004", 0.30000000000000004},
      {"-inf", -HUGE_VAL}, {"nan", NAN},       {"1.7976931348623157e+308", 1.7976931348623157e308}};
  for (const auto& [text, value] : texts) check(to_text(value) == text, "the text is " + text);
  for (int power = -1000; power < 1000; power += 3) {
    const double value = std::ldexp(std::sin(power), power);
    check(std::strtod(to_text(value).c_str(), nullptr) == value, "the text reads back");
  }
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): an exception fails the test
  std::printf("%s kernels\n", fastcurve::core::build_info().simd.c_str());
  test_quotas();
  test_texts();
}
